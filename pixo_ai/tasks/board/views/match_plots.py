"""Tournaments and learning curves. Each takes what `results.json` or `metrics.csv` holds."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.drawings.doors import DOORS
from pixo_ai.harness.statistics import across_seeds
from pixo_ai.reports.style import COLOURS, GREY, LINES, MARKERS, error_bars, in_percent, panels, short, styled
from pixo_ai.tasks.board.tournament.results import Row, label

Curve = Sequence[Mapping[str, float]]
AXIS_NAMES = {"step": "Steps", "cpu_seconds": "Processor seconds"}


def sample(results: Row) -> str:
    first = results["matches"][0]
    text = f"{first['players']} players, {first['games']:,} games ({first['deals']:,} deals) a match, {first['split']}"
    truncated = sum(row["truncated"] for row in results["matches"])
    return f"{text}; {truncated:,} truncated in all" if truncated else text


def _named(results: Row, name: str) -> str:
    return short(name) + label(results, name).removeprefix(name)


def _forest(title: str, rows: Sequence[Row], key: str, names: list[str], line: float) -> tuple[Figure, Any]:
    figure, axes = panels(title, 6.6, 1.3 + 0.26 * len(rows))
    values, arms = error_bars([(row[key], row["low"], row["high"]) for row in rows])
    axes.errorbar(values, range(len(rows)), xerr=arms, fmt="o", markersize=4, capsize=2)
    axes.axvline(line, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_yticks(range(len(rows)), names)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    in_percent(axes.xaxis)
    return figure, axes


@styled
def win_rates(results: Row) -> Figure:
    """The win rate of each match, with its 95% interval, beside a fair share.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
    """
    rows = results["matches"]
    names = [f"{_named(results, row['agent'])} against {_named(results, row['field'])}" for row in rows]
    figure, axes = _forest(
        f"Win rates, with 95% intervals\n{sample(results)}", rows, "win_rate", names, 1 / rows[0]["players"]
    )
    axes.set_xlabel("Games won; the dashed line is a fair share")
    return figure


@styled
def paired_differences(results: Row) -> Figure:
    """The differences between agents on the same deals, with intervals that hold all together at 95%.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
    """
    rows = results["differences"]
    names = [
        f"{_named(results, row['agent'])} \N{MINUS SIGN} {_named(results, row['other'])}, "
        f"against {_named(results, row['field'] or 'each other')}"
        for row in rows
    ]
    figure, axes = _forest(
        f"Paired differences; the {len(rows)} intervals hold together at 95%\n{sample(results)}",
        rows,
        "difference",
        names,
        0,
    )
    axes.set_xlabel("Difference in games won")
    return figure


@styled
def win_matrix(results: Row) -> Figure:
    """The win rates as a grid, with a row for each agent and a column for each field.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
    """
    rows = results["matches"]
    agents = list(dict.fromkeys(row["agent"] for row in rows))
    fields = list(
        dict.fromkeys(
            [name for name in agents if any(row["field"] == name for row in rows)] + [row["field"] for row in rows]
        )
    )
    figure, axes = panels(
        f"Win rates, with 95% intervals\n{sample(results)}", max(5, 2.6 + 0.85 * len(fields)), 1.9 + 0.45 * len(agents)
    )
    rates, fair = np.full((len(agents), len(fields)), np.nan), 1 / rows[0]["players"]
    for row in rows:
        y, x = agents.index(row["agent"]), fields.index(row["field"])
        rates[y, x], colour = row["win_rate"], "white" if abs(row["win_rate"] - fair) > 0.6 * fair else "black"
        axes.text(
            x,
            y,
            f"{row['win_rate']:.1%}\n{100 * row['low']:.1f} to {100 * row['high']:.1f}",
            ha="center",
            va="center",
            fontsize=7,
            color=colour,
        )
    in_percent(
        figure.colorbar(
            axes.imshow(rates, "PuOr", vmin=0, vmax=2 * fair, aspect="auto"), label="Games won", extend="max"
        ).ax.yaxis
    )
    axes.set_xticks(range(len(fields)), [_named(results, name) for name in fields], rotation=25, ha="right")
    axes.set_yticks(range(len(agents)), [_named(results, name) for name in agents])
    axes.set(xlabel="Field", ylabel="Agent")
    return figure


@styled
def playing_styles(results: Row) -> Figure:
    """How often each agent guesses, passes and is right in its first match, by the number of closed doors.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
    """
    figure, grid = panels(f"How each agent guesses, in its first match\n{sample(results)}", 8, 3.3, columns=3)
    firsts = {row["agent"]: row for row in reversed(results["matches"])}
    for place, name in enumerate(dict.fromkeys(row["agent"] for row in results["matches"])):
        for axes, key in zip(grid, ("guesses", "passes", "accuracy"), strict=True):
            values = np.array(firsts[name]["style"][key], float)
            axes.plot(
                range(DOORS + 1),
                values,
                marker=MARKERS[place % len(MARKERS)],
                markersize=4,
                label=_named(results, name),
            )
    for axes, title in zip(grid, ("Guesses a game", "Passes a game", "Share of guesses right"), strict=True):
        axes.set(xlabel="Doors closed", ylabel=title, xticks=range(DOORS + 1), ylim=(0, None))
    in_percent(grid[2].yaxis)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _series(curve: Any, against: str, key: str) -> np.ndarray:
    """`[2, points]`, from the rows that have both columns."""
    rows = curve.to_dict("records") if hasattr(curve, "to_dict") else curve
    points = np.array([(row.get(against), row.get(key)) for row in rows], float).reshape(-1, 2)
    return points[np.isfinite(points).all(1)].T


def _aligned(runs: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The places that all runs reached, and their `[places, runs]` values there. None is carried past its ends."""
    start, end = max(places[0] for places, _ in runs), min(places[-1] for places, _ in runs)
    shared = np.unique(np.clip(runs[0][0], start, end)) if start <= end else np.zeros(0)
    return shared, np.array([np.interp(shared, *run) for run in runs]).T


@styled
def learning_curves(
    groups: Mapping[str, Sequence[Any]],
    keys: Sequence[str] = ("play_val_win_rate",),
    what: str = "Games won",
    against: str = "step",
) -> Figure:
    """A thin line for each run, and for each group its mean, in the 95% interval that `across_seeds` gives.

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
        mean, low, high = np.reshape([across_seeds(scores) for scores in values], (-1, 3)).T
        column = key.removesuffix("_win_rate")
        legend = name if len(keys) == 1 else column if len(groups) == 1 else f"{name}, {column}"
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
