"""When to guess, pass and close a door."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.intervals import Estimate, wilson
from pixo_ai.drawings.doors import DOORS
from pixo_ai.reports.pages import short
from pixo_ai.reports.style import GREY, LINES, MARKERS, error_bars, in_percent, panels, styled
from pixo_ai.tasks.board.game.rules import DRAWER_POINTS
from pixo_ai.tasks.board.views.habits import habits_in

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


def _share_by_game(rows: np.ndarray) -> Estimate:
    """Wilson's interval, on as many independent decisions as the games' are worth, and never on more than there are."""
    rate = float(rows["did"].mean())
    _, games = np.unique(rows["seed"], return_inverse=True)
    variance = np.square(np.bincount(games, rows["did"] - rate)).sum() / len(rows) ** 2
    worth = min(rate * (1 - rate) / variance, len(rows)) if variance else len(rows)
    return Estimate(rate, *wilson(rate, worth))


def binned(rows: Any) -> list[np.ndarray]:
    """The habits of each range of confidence that has enough."""
    rows = rows if isinstance(rows, np.ndarray) else habits_in(rows)
    bins = np.minimum((rows["confidence"] * BINS).astype(int), BINS - 1)
    return [group for number in range(BINS) if len(group := rows[bins == number]) >= FEWEST]


@styled
def habits(curves: Mapping[str, Any], what: str) -> Figure:
    """How often agents guess, or close a door, against their confidence. The game is the unit of the intervals.

    Args:
        curves: For each name in the legend, some rows of the table "decisions": those of the phase `guess`, or those
            of the phase `door`. The `guesses` or the `closes` that `watch` gives will do too.
        what: What the agents did, for the title and the vertical axis.

    Example:
        >>> guesses = run.table("decisions").query("phase == 'guess'")
        >>> pixo_ai.plots.habits(dict(list(guesses.groupby("agent"))), "Guesses")
    """
    figure, axes = panels(
        f"{what}, against confidence\n95% intervals over games; bins with under {FEWEST} decisions are left out",
        6.4,
        3.8,
    )
    for place, (name, rows) in enumerate(curves.items()):
        groups = binned(rows)
        bars = error_bars(list(map(_share_by_game, groups)))
        confidence = [group["confidence"].mean() for group in groups]
        marker = MARKERS[place % len(MARKERS)]
        label = f"{short(str(name))} (n={sum(map(len, groups)):,})"
        axes.errorbar(confidence, *bars, marker=marker, markersize=4, capsize=2, label=label)
    axes.set(xlabel="Confidence in the surest box on offer", ylabel=what, xlim=(0, 1), ylim=(-0.02, 1.02))
    in_percent(axes.xaxis)
    in_percent(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=2)
    return figure
