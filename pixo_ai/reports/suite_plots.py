"""The plots of a suite's scores."""

from matplotlib.figure import Figure

from pixo_ai.harness.results import Row
from pixo_ai.reports.leaderboard import THIS_RUN, marked, standings
from pixo_ai.reports.pages import short
from pixo_ai.reports.style import COLOURS, GREY, MARKERS, error_bars, panels, styled


def _axis_label(results: Row) -> str:
    return f"Score: the mean {results['measure']}" if results["measure"] else "Score"


@styled
def leaderboard(results: Row) -> Figure:
    """The scored agents among the reference scores, which are grey. Privileged references are left out.

    Args:
        results: The `results` of what `score` returns.
    """
    rows = [row for row in standings(results) if row["score"] is not None]
    rows = [row for row in rows if row["source"] == THIS_RUN or not row["privileged"]]
    title = f"Scores on {short(results['suite']['name'])}, with 95% intervals"
    if any(row["source"] != THIS_RUN for row in rows):
        title += "; reference scores are grey"
    figure, axes = panels(title, 6.6, 1.3 + 0.26 * len(rows))
    for place, row in enumerate(rows):
        value, arms = error_bars([(row["score"], row["low"], row["high"])])
        colour = COLOURS[0] if row["source"] == THIS_RUN else GREY
        axes.errorbar(value, [place], xerr=arms, fmt="o", markersize=4, capsize=2, color=colour)
    if results["chance_level"] is not None:
        axes.axvline(results["chance_level"], color=GREY, linestyle="--", linewidth=0.8)
    axes.set_yticks(range(len(rows)), [marked(row, short(row["agent"])) for row in rows])
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=_axis_label(results))
    return figure


@styled
def scenario_scores(results: Row) -> Figure:
    """Each scored agent in each scenario of the suite, with its 95% interval.

    Args:
        results: The `results` of what `score` returns.
    """
    names = list(results["suite"]["scenarios"])
    played = [row for row in results["scenarios"] if row["score"] is not None]
    agents = [agent for agent in results["scores"] if any(row["agent"] == agent["agent"] for row in played)]
    title = f"The scenarios of {short(results['suite']['name'])}, with 95% intervals"
    figure, axes = panels(title, 6.6, 1.5 + len(names) * (0.2 + 0.07 * len(agents)))
    for number, agent in enumerate(agents):
        rows = [row for row in played if row["agent"] == agent["agent"]]
        values, arms = error_bars([(row["score"], row["low"], row["high"]) for row in rows])
        shift = 0.7 * ((number + 0.5) / len(agents) - 0.5)
        places = [names.index(row["scenario"]) + shift for row in rows]
        marker = MARKERS[(number + number // len(COLOURS)) % len(MARKERS)]
        axes.errorbar(values, places, xerr=arms, fmt=marker, markersize=4, label=marked(agent, short(agent["agent"])))
    if results["chance_level"] is not None:
        axes.axvline(results["chance_level"], color=GREY, linestyle="--", linewidth=0.8)
    for place in range(0, len(names), 2):
        axes.axhspan(place - 0.5, place + 0.5, color=GREY, alpha=0.07, linewidth=0)
    axes.set_yticks(range(len(names)), list(map(short, names)))
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=_axis_label(results))
    if agents:
        figure.legend(loc="outside lower center", ncols=2)
    return figure
