"""Agents on single drawings. Each plot takes what `results.json` holds."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.patterns import restore_pattern
from pixo_ai.harness.results import Row
from pixo_ai.reports.pages import short
from pixo_ai.reports.score_plots import agent_label
from pixo_ai.reports.style import COLOURS, GREY, LINES, MARKERS, error_bars, in_percent, panels, styled
from pixo_ai.tasks.reveal.results import terms
from pixo_ai.tasks.reveal.rules import REVEAL

MAPS_A_ROW, MAP_SIDE, MOST_LABELLED = 6, 96, 25


def _rows(results: Row, key: str) -> dict[str, list[Row]]:
    if results.get("task") != REVEAL:
        raise PixoError("this plot takes the results of task=reveal.")
    by_agent: dict[str, list[Row]] = {}
    for row in results[key]:
        by_agent.setdefault(row["agent"], []).append(row)
    return by_agent


def _sample(results: Row) -> str:
    first = results["returns"][0]
    return f"pattern={short(first['pattern'])}, {first['drawings']:,} drawings of {first['split']}"


def _curve(axes: Any, rows: list[Row], key: str, place: int, name: str | None = None) -> None:
    rows = sorted((row for row in rows if row[key] is not None), key=lambda row: row["opened"])
    values, arms = error_bars([(row[key], row[f"{key}_low"], row[f"{key}_high"]) for row in rows])
    lap, turn = divmod(place, len(COLOURS))
    look = {"color": COLOURS[turn], "marker": MARKERS[turn], "linestyle": LINES[lap % len(LINES)], "markersize": 3.5}
    axes.errorbar([row["opened"] for row in rows], values, arms, linewidth=1.2, elinewidth=0.7, label=name, **look)


@styled
def accuracy_curves(results: Row) -> Figure:
    """Accuracy against the share uncovered, a curve for each agent as the cost varies, and its gain over `fixed`.

    Args:
        results: What `compare(task="reveal").results()` or a run's `results` gives.
    """
    curves = _rows(results, "curves") or _rows(results, "returns")
    frontier = results["frontier"]
    varied = "cost" if results["returns"][0]["budget"] is None else "budget"
    title = f"Accuracy against the share uncovered, as the {varied} varies\n{_sample(results)}; 95% intervals"
    has_gains = bool(frontier) and not all(rows[0]["privileged"] for rows in curves.values())
    figure, grid = panels(title, 8.4 if has_gains else 5.6, 4, columns=1 + has_gains, squeeze=False, sharex=True)
    level, gained = grid[0, 0], grid[0, -1]
    if frontier:
        shares, accuracies = np.array([(row["opened"], row["accuracy"]) for row in frontier]).T
        level.plot(shares, accuracies, color=GREY, linewidth=0.8, linestyle="--", label="the best fixed views")
    if has_gains:
        gained.axhline(0, color=GREY, linewidth=0.8, linestyle="--")
        gained.set(ylabel="Gain over the best fixed views, paired")
    # A privileged agent lies so far above that its gain would flatten all the others'.
    for place, (agent, rows) in enumerate(curves.items()):
        _curve(level, rows, "accuracy", place, agent_label(results, agent, 24))
        if has_gains and not rows[0]["privileged"]:
            _curve(gained, rows, "gained", place)
    level.set(ylabel="Named rightly", ylim=(0, None))
    for axes in grid[0]:
        axes.set(xlabel="Share uncovered", xlim=(0, None))
        in_percent(axes.xaxis)
        in_percent(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=4)
    return figure


@styled
def where_agents_look(results: Row) -> Figure:
    """How often each agent uncovers each region, at the first cost.

    Args:
        results: What `compare(task="reveal").results()` or a run's `results` gives.
    """
    looks = _rows(results, "looks")
    pattern = restore_pattern(results["pattern"])
    title = f"How often each region is uncovered, at {terms(results['returns'][0])}\n{_sample(results)}"
    if pattern.is_ordered:
        figure, axes = panels(title)
        for place, (agent, rows) in enumerate(looks.items()):
            shares = [row["share"] for row in rows]
            marker = MARKERS[place % len(MARKERS)]
            axes.plot(range(1, pattern.regions + 1), shares, marker=marker, label=agent_label(results, agent, 24))
        axes.set(xlabel="Part of the ink, in the order drawn", ylabel="Episodes that uncovered it")
        in_percent(axes.yaxis)
        figure.legend(loc="outside lower center", ncols=3)
        return figure
    columns = min(len(looks), MAPS_A_ROW)
    lines = -(-len(looks) // MAPS_A_ROW)
    figure, grid = panels(title, max(1.2 + 1.45 * columns, 4.6), 0.7 + 1.7 * lines, lines, columns, squeeze=False)
    masks = pattern.masks(MAP_SIDE)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, (agent, rows) in zip(grid.flat, looks.items(), strict=False):
        heat = np.where(masks.any(0), np.take([row["share"] for row in rows], masks.argmax(0)), np.nan)
        image = axes.imshow(heat, vmin=0, vmax=1, interpolation="nearest")
        axes.set_title(agent_label(results, agent, 24), fontsize=9)
        for mask, row in zip(masks[: MOST_LABELLED * (len(masks) <= MOST_LABELLED)], rows, strict=False):
            if len(pixels := np.argwhere(mask)) and mask[tuple(middle := pixels.mean(0).astype(int))]:
                colour = "black" if row["share"] > 0.5 else "white"
                axes.text(*middle[::-1], f"{100 * row['share']:.0f}", ha="center", va="center", size=7, color=colour)
    in_percent(figure.colorbar(image, ax=grid, shrink=0.8).ax.yaxis)
    return figure
