"""When to guess, pass and close a door."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.intervals import mean_share
from pixo_ai.drawings.doors import DOORS
from pixo_ai.reports.pages import short
from pixo_ai.reports.style import GREY, LINES, MARKERS, error_bars, in_percent, panels, styled
from pixo_ai.tasks.board.game.rules import DRAWER_POINTS

BINS, FEWEST = 10, 20


def points_if_right(closed: Any, players: Any, contested: bool) -> Any:
    """What a right guess gains over a pass, on the mean opponent. It takes numbers or arrays."""
    return closed + (closed if contested else -DRAWER_POINTS) / (players - 1)


@styled
def expected_points(penalties: Sequence[int] = (0, 1), players: int = 4, contested: bool = False) -> Figure:
    """What a guess gains over a pass, against the mean opponent, by confidence. It breaks even where a line meets 0.

    Args:
        penalties: The costs of a wrong guess, for a panel each.
        players: How many sit at the table.
        contested: Whether a pass leaves the same guess to an opponent. The drawer then scores either way, and a right
            guess also takes that opponent's points. Otherwise nobody scores from a box that is passed.
    """
    after_a_pass = "an opponent scores if the word is right" if contested else "nobody scores"
    figure, grid = panels(
        f"What a guess gains on the mean opponent, if after a pass {after_a_pass}",
        3.6 * len(penalties),
        3.2,
        columns=len(penalties),
        sharey=True,
        squeeze=False,
    )
    confidence = np.array([0, 1])
    for axes, penalty in zip(grid[0], penalties, strict=True):
        for closed, line in zip(range(1, DOORS + 1), LINES, strict=True):
            gain = confidence * points_if_right(closed, players, contested) - (1 - confidence) * penalty
            axes.plot(confidence, gain, line, label=f"{closed} closed")
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.set(title=f"A wrong guess costs {penalty}", xlabel="Confidence")
        in_percent(axes.xaxis)
    grid[0, 0].set_ylabel(f"Points, with {players} players")
    grid[0, 0].legend()
    return figure


@styled
def habits(curves: Mapping[str, np.ndarray], what: str) -> Figure:
    """How often agents do something, against their confidence.

    The intervals treat decisions as independent, so they are a little narrow.

    Args:
        curves: For each name in the legend, the `guesses` or the `closes` that `watch` gives, or some of their rows.
        what: What the agents did, for the title and the vertical axis.
    """
    figure, axes = panels(
        f"{what}, against confidence\n95% intervals over decisions; bins with under {FEWEST} are left out", 6.4, 3.8
    )
    for place, (name, rows) in enumerate(curves.items()):
        bins = np.minimum((rows["confidence"] * BINS).astype(int), BINS - 1)
        groups = [group for number in range(BINS) if len(group := rows[bins == number]) >= FEWEST]
        bars = error_bars([mean_share(group["did"]) for group in groups])
        confidence = [group["confidence"].mean() for group in groups]
        marker = MARKERS[place % len(MARKERS)]
        label = f"{short(name)} (n={len(rows):,})"
        axes.errorbar(confidence, *bars, marker=marker, markersize=4, capsize=2, label=label)
    axes.set(xlabel="Confidence in the surest box on offer", ylabel=what, xlim=(0, 1), ylim=(-0.02, 1.02))
    in_percent(axes.xaxis)
    in_percent(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=2)
    return figure
