"""Tournaments and learning curves. Each takes what `results.json` or `metrics.csv` holds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.arena.results import Row, label
from pixo_ai.game.rules import DOORS
from pixo_ai.views.style import COLOURS, GREY, MARKERS, in_percent, panels, short, styled

Curve = Sequence[Mapping[str, float]]


def sample(results: Row) -> str:
    first = results["matches"][0]
    return f"{first['players']} players, {first['games']:,} games ({first['deals']:,} deals) a match, {first['split']}"


def _named(results: Row, name: str) -> str:
    return short(name) + label(results, name).removeprefix(name)


def _forest(title: str, rows: Sequence[Row], key: str, names: list[str], line: float) -> tuple[Figure, Any]:
    figure, axes = panels(title, 6.6, 1.3 + 0.26 * len(rows))
    value, low, high = (np.array([row[name] for row in rows]) for name in (key, "low", "high"))
    axes.errorbar(value, range(len(rows)), xerr=np.abs([value - low, high - value]), fmt="o", markersize=4, capsize=2)
    axes.axvline(line, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_yticks(range(len(rows)), names)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    in_percent(axes.xaxis)
    return figure, axes


@styled
def win_rates(results: Row) -> Figure:
    rows = results["matches"]
    names = [f"{_named(results, row['agent'])} against {_named(results, row['field'])}" for row in rows]
    figure, axes = _forest(
        f"Win rates, with 95% intervals\n{sample(results)}", rows, "win_rate", names, 1 / rows[0]["players"]
    )
    axes.set_xlabel("Games won; the dashed line is a fair share")
    return figure


@styled
def paired_differences(results: Row) -> Figure:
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
    """Each agent in its first match."""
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


def _series(curve: Curve, key: str) -> np.ndarray:
    return np.array([(row["step"], row[key]) for row in curve if key in row]).reshape(-1, 2).T


@styled
def learning_curves(groups: Mapping[str, Sequence[Curve]], keys: Sequence[str], what: str) -> Figure:
    """A thin line for each run, and for several seeds their mean, with a 95% t interval."""
    from scipy.special import stdtrit

    figure, axes = panels(
        f"Learning curves; {', '.join(sorted({str(len(curves)) for curves in groups.values()}))} seed(s) each", 6.4, 3.6
    )
    pairs = [(name, key) for name in groups for key in keys]
    for place, (name, key) in enumerate(pairs):
        runs = [series for curve in groups[name] if (series := _series(curve, key)).size]
        if not runs:
            continue
        colour, steps = COLOURS[place % len(COLOURS)], runs[0][0]
        values = np.array([np.interp(steps, *run) for run in runs])
        title = " ".join(
            filter(
                None,
                [short(name, 44) if len(groups) > 1 else "", key.removesuffix("_win_rate") if len(keys) > 1 else ""],
            )
        )
        axes.plot(
            steps, values.mean(0), color=colour, marker=MARKERS[place % len(MARKERS)], markersize=3, label=title or key
        )
        if len(runs) > 1:
            reach = stdtrit(len(runs) - 1, 0.975) * values.std(0, ddof=1) / np.sqrt(len(runs))
            axes.fill_between(
                steps,
                *np.clip([values.mean(0) - reach, values.mean(0) + reach], 0, 1),
                color=colour,
                alpha=0.12,
                linewidth=0,
            )
            axes.plot(steps, values.T, color=colour, linewidth=0.4)
    axes.set(xlabel="Steps", ylabel=what)
    in_percent(axes.yaxis)
    if axes.lines:
        axes.legend()
    return figure
