"""When to guess, pass and close a door."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.intervals import wilson
from pixo_ai.game.rules import DOORS, DRAWER_POINTS
from pixo_ai.views.style import GREY, MARKERS, in_percent, panels, short, styled

BINS, FEWEST = 10, 20
LINES = ("-", "--", "-.", ":")


@styled
def expected_points(penalties: Sequence[int] = (0, 1), players: int = 4) -> Figure:
    figure, grid = panels(
        "What a guess is expected to gain on the mean opponent, by the rules alone",
        3.6 * len(penalties),
        3.2,
        columns=len(penalties),
        sharey=True,
        squeeze=False,
    )
    confidence = np.array([0, 1])
    for axes, penalty in zip(grid[0], penalties, strict=True):
        for closed, line in zip(range(1, DOORS + 1), LINES, strict=True):
            gain = confidence * (closed - DRAWER_POINTS / (players - 1)) - (1 - confidence) * penalty
            axes.plot(confidence, gain, line, label=f"{closed} closed")
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.set(title=f"A wrong guess costs {penalty}", xlabel="Confidence")
        in_percent(axes.xaxis)
    grid[0, 0].set_ylabel(f"Points, with {players} players")
    grid[0, 0].legend()
    return figure


@styled
def habits(curves: Mapping[str, np.ndarray], what: str) -> Figure:
    """From the rows of `arena.watching`. The intervals treat decisions as independent, so they are a little narrow."""
    figure, axes = panels(
        f"{what}, against confidence\n95% intervals over decisions; bins with under {FEWEST} are left out", 6.4, 3.8
    )
    for place, (name, rows) in enumerate(curves.items()):
        bins = np.minimum((rows["confidence"] * BINS).astype(int), BINS - 1)
        groups = [group for number in range(BINS) if len(group := rows[bins == number]) >= FEWEST]
        points = [
            (group["confidence"].mean(), group["did"].mean(), *wilson(group["did"].mean(), len(group)))
            for group in groups
        ]
        confidence, share, low, high = np.reshape(points, (-1, 4)).T
        marker, label = MARKERS[place % len(MARKERS)], f"{short(name)} (n={len(rows):,})"
        axes.errorbar(
            confidence, share, np.abs([share - low, high - share]), marker=marker, markersize=4, capsize=2, label=label
        )
    axes.set(xlabel="Confidence in the surest box on offer", ylabel=what, xlim=(0, 1), ylim=(-0.02, 1.02))
    in_percent(axes.xaxis)
    in_percent(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=2)
    return figure
