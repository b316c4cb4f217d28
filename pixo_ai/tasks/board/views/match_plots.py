"""Plots of a tournament. Each takes what `results.json` holds."""

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.doors import DOORS
from pixo_ai.harness.results import Row
from pixo_ai.reports.score_plots import agent_label, forest
from pixo_ai.reports.style import COLOURS, MARKERS, in_percent, panels, styled
from pixo_ai.tasks.board.views.tables import worst_first


def sample(results: Row) -> str:
    first = min(results["matches"], key=lambda row: row.get("drawn", False))
    games = (
        f"about {first['games']:,} games"
        if first.get("drawn")
        else f"{first['games']:,} games ({first['deals']:,} deals)"
    )
    text = f"{first['players']} players, {games} a match, {first['split']}"
    truncated = sum(row["truncated"] for row in results["matches"])
    return f"{text}; {truncated:,} truncated in all" if truncated else text


@styled
def win_rates(results: Row) -> Figure:
    """The win rate of each match, with its 95% interval, beside chance level.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
    """
    rows = results["matches"]
    names = [f"{agent_label(results, row['agent'])} against {agent_label(results, row['field'])}" for row in rows]
    figure, axes = forest(
        f"Win rates, with 95% intervals\n{sample(results)}", rows, "win_rate", names, 1 / rows[0]["players"]
    )
    in_percent(axes.xaxis)
    axes.set_xlabel("Games won; the dashed line is chance level")
    return figure


@styled
def paired_differences(results: Row) -> Figure:
    """The differences between agents on the same deals, with intervals that hold all together at 95%.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
    """
    rows = results["differences"]
    names = [
        f"{agent_label(results, row['agent'])} \N{MINUS SIGN} {agent_label(results, row['other'])}, "
        f"against {agent_label(results, row['field'] or 'each other')}"
        for row in rows
    ]
    figure, axes = forest(
        f"Paired differences; the {len(rows)} intervals hold together at 95%\n{sample(results)}",
        rows,
        "difference",
        names,
        0,
    )
    in_percent(axes.xaxis)
    axes.set_xlabel("Difference in games won")
    return figure


def _rated(results: Row, key: str) -> list[Row]:
    if not results.get(key):
        needed = (
            "field=mixed" if key == "ratings" else "mixed and some of the agents as fields, as in field=[mixed,greedy]"
        )
        raise PixoError(f"this plot takes the results of a comparison with {needed}.")
    return results[key]


@styled
def ratings(results: Row) -> Figure:
    """The rating of each agent at the tables of `field=mixed`, with its 95% interval.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
    """
    rows = _rated(results, "ratings")
    first = results["matches"][0]
    played = (
        f"{first['players']} players, {sum(row['wins'] for row in rows):,} games won at drawn tables, {first['split']}"
    )
    names = [agent_label(results, row["agent"]) for row in rows]
    figure, axes = forest(f"Ratings in Luce's model, with 95% intervals\n{played}", rows, "rating", names, 1)
    axes.set_xlabel("Rating; the dashed line is their mean")
    return figure


@styled
def rating_checks(results: Row, most: int = 12) -> Figure:
    """Where ratings mislead: any upsets, and the matches against fixed opponents that they predict worst.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
        most: How many matches to show.
    """
    rows = worst_first(_rated(results, "rating_checks"))[:most]
    names = [f"{agent_label(results, row['agent'])} against {agent_label(results, row['field'])}" for row in rows]
    title = "Where the ratings mislead\nDots with 95% intervals were measured, and crosses predicted"
    figure, axes = forest(title, rows, "win_rate", names, 1 / results["matches"][0]["players"])
    axes.plot([row["predicted"] for row in rows], range(len(rows)), "x", color=COLOURS[1])
    in_percent(axes.xaxis)
    axes.set_xlabel("Games won; the dashed line is chance level")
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
    rates = np.full((len(agents), len(fields)), np.nan)
    fair = 1 / rows[0]["players"]
    for row in rows:
        y = agents.index(row["agent"])
        x = fields.index(row["field"])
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
    axes.set_xticks(range(len(fields)), [agent_label(results, name) for name in fields], rotation=25, ha="right")
    axes.set_yticks(range(len(agents)), [agent_label(results, name) for name in agents])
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
                label=agent_label(results, name),
            )
    for axes, title in zip(grid, ("Guesses a game", "Passes a game", "Share of guesses right"), strict=True):
        axes.set(xlabel="Doors closed", ylabel=title, xticks=range(DOORS + 1), ylim=(0, None))
    in_percent(grid[2].yaxis)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
