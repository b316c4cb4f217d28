"""The plots of any task: learning curves, and scores with their intervals."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.harness.results import Row, label
from pixo_ai.harness.statistics import across_seeds
from pixo_ai.reports.pages import short
from pixo_ai.reports.style import COLOURS, GREY, LINES, MARKERS, error_bars, in_percent, panels, styled

AXIS_NAMES = {"step": "Steps", "cpu_seconds": "CPU seconds"}


def agent_label(results: Row, name: str, most: int = 34) -> str:
    """Cut to fit a plot, but never so that the mark of a privileged agent is lost."""
    return short(name, most) + label(results, name).removeprefix(name)


def forest(title: str, rows: Sequence[Row], key: str, names: list[str], line: float | None) -> tuple[Figure, Any]:
    """A figure with its interval for each row, beside any dashed line."""
    figure, axes = panels(title, 6.6, 1.3 + 0.26 * len(rows))
    values, arms = error_bars([(row[key], row["low"], row["high"]) for row in rows])
    axes.errorbar(values, range(len(rows)), xerr=arms, fmt="o", markersize=4, capsize=2)
    if line is not None:
        axes.axvline(line, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_yticks(range(len(rows)), names)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    return figure, axes


@styled
def mean_returns(results: Row) -> Figure:
    """The mean return of each agent in a task of your own, with its 95% interval.

    Args:
        results: What `compare(task=...).results()` or a run's `results` gives.
    """
    rows = results["returns"]
    sample = f"{short(results['task'])}, {rows[0]['episodes']:,} episodes, {rows[0]['split']}"
    title = f"Mean returns, with 95% intervals\n{sample}"
    figure, axes = forest(title, rows, "mean_return", [agent_label(results, row["agent"]) for row in rows], None)
    axes.set_xlabel("Mean return")
    return figure


def _series(curve: Any, against: str, key: str) -> np.ndarray:
    """`[2, points]`, from the rows that have both columns."""
    rows = curve.to_dict("records") if hasattr(curve, "to_dict") else curve
    points = np.array([(row.get(against), row.get(key)) for row in rows], float).reshape(-1, 2)
    return points[np.isfinite(points).all(1)].T


def _aligned(runs: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The places that all runs reached, and their `[places, runs]` values there. None is carried past its ends."""
    start = max(places[0] for places, _ in runs)
    end = min(places[-1] for places, _ in runs)
    shared = np.unique(np.clip(runs[0][0], start, end)) if start <= end else np.zeros(0)
    return shared, np.array([np.interp(shared, *run) for run in runs]).T


def _band(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean of `[places, runs]` values, and its interval.

    A few seeds often happen to agree at one place, so no interval is narrower than the median of those of the curve.
    """
    mean, low, high = np.reshape([across_seeds(scores) for scores in values], (-1, 3)).T
    reach = np.maximum(mean - low, high - mean)
    least = np.median(reach[reach > 1e-12]) if (reach > 1e-12).any() else 0
    floor, ceiling = (0, 1) if ((values >= 0) & (values <= 1)).all() else (-np.inf, np.inf)
    return mean, np.minimum(low, mean - least).clip(floor), np.maximum(high, mean + least).clip(None, ceiling)


@styled
def learning_curves(
    groups: Mapping[str, Sequence[Any]],
    keys: Sequence[str] = ("play_val_win_rate",),
    what: str = "Games won",
    against: str = "step",
) -> Figure:
    """A thin line for each run, and for each group its mean, in the 95% interval that `across_seeds` gives.

    Where the seeds agree more closely than they usually do along their curve, the band keeps its usual width.

    Args:
        groups: For each name in the legend, the curves of its seeds. A curve is `run.table("metrics")`, or a list
            of such rows as dicts.
        keys: The columns to draw.
        what: The label of the vertical axis.
        against: The column for the horizontal axis, such as `cpu_seconds`.
    """
    sizes = sorted({len(curves) for curves in groups.values()})
    counts = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 2 else " or ".join(map(str, sizes))
    title = "Learning curves of one seed" if counts == "1" else f"Means of {counts} seeds, with 95% intervals"
    figure, axes = panels(title, 6.4, 3.6 + 0.1 * len(groups) * len(keys))
    for place, (name, key) in enumerate(product(groups, keys)):
        runs = [series for curve in groups[name] if (series := _series(curve, against, key)).size]
        if not runs:
            continue
        lap, turn = divmod(place, len(COLOURS))
        places, values = _aligned(runs)
        mean, low, high = _band(values)
        column = key.removesuffix("_win_rate").removesuffix("_return")
        legend = name if len(keys) == 1 else column if len(groups) == 1 else f"{name}, {column}"
        if len(runs) > 1 and len(places) and np.allclose(low, high, 0, 1e-12):
            legend += " (all seeds alike, so no interval)"
        look = {"color": COLOURS[turn], "marker": MARKERS[turn], "linestyle": LINES[lap % len(LINES)]}
        axes.plot(places, mean, markersize=3, markevery=max(len(places) // 12, 1), label=legend, **look)
        if len(runs) > 1:
            axes.fill_between(places, low, high, color=COLOURS[turn], alpha=0.12, linewidth=0)
            for run in runs:
                axes.plot(*run, color=COLOURS[turn], linewidth=0.4)
    axes.set(xlabel=AXIS_NAMES.get(against, against), ylabel=what)
    if all(key.endswith(("_rate", "_top1")) for key in keys):
        in_percent(axes.yaxis)
    if axes.lines:
        figure.legend(loc="outside lower center", ncols=2)
    return figure
