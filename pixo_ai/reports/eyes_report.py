"""The report on several eyes, on another pattern than quadrants, or on placed drawings."""

from matplotlib.figure import Figure

from pixo_ai.reports import eyes_tables
from pixo_ai.reports.pages import Section
from pixo_ai.reports.style import COLOURS, GREY, LINES, MARKERS, error_bars, in_percent, panels, short, styled
from pixo_ai.tasks.board.tournament.results import Row

UNCOVERED = (
    "Regions open at random, and strokes in their order. All eyes meet the same drawings and views. Intervals take the "
    "drawing as their unit, and are conditional on these eyes. The calibration error is that of the worst view."
)
PAIRED = (
    "Differences in top-1 accuracy on the same drawings. The intervals hold all together at 95% (Bonferroni), and the "
    "p-values are corrected for the number of comparisons (Holm)."
)


def _style(number: int) -> dict[str, object]:
    line = LINES[number // len(COLOURS) % len(LINES)]
    return {"marker": MARKERS[number % len(MARKERS)], "linestyle": line, "markersize": 4, "capsize": 2}


@styled
def accuracy_by_share(results: Row) -> Figure:
    """Top-1 accuracy against the share uncovered for each of a run's eyes, and their paired differences.

    Args:
        results: Of a run of `reveal`.
    """
    curves: dict[str, list[Row]] = {}
    gaps: dict[str, list[Row]] = {}
    for row in results["uncovered"]:
        curves.setdefault(row["eyes"], []).append(row)
    for row in results["eyes_differences"]:
        if "share" in row and row["eyes"] == next(iter(curves)):
            gaps.setdefault(row["other"], []).append(row)
    sample = f"{results['uncovered'][0]['n']:,} drawings of {results['words']} words, {results['split']}"
    title = f"Accuracy against the share uncovered, {short(results['pattern'])}\n{sample}; 95% intervals"
    figure, grid = panels(title, 8.4 if gaps else 5.6, columns=2 if gaps else 1, squeeze=False)
    for number, (name, rows) in enumerate(curves.items()):
        shares, style = [row["share"] for row in rows], _style(number) | {"color": COLOURS[number % len(COLOURS)]}
        bars = error_bars([(row["top1"], row["low"], row["high"]) for row in rows])
        grid[0, 0].errorbar(shares, *bars, label=short(name), **style)
        if name in gaps:
            bars = error_bars([[100 * row[key] for key in ("difference", "low", "high")] for row in gaps[name]])
            grid[0, 1].errorbar(shares, *bars, label=f"minus {short(name)}", **style)
    grid[0, 0].set(ylabel="Top-1 accuracy", ylim=(0, 1))
    in_percent(grid[0, 0].yaxis)
    if gaps:
        grid[0, 1].axhline(0, color=GREY, linewidth=0.7)
        grid[0, 1].set_ylabel(f"{short(next(iter(curves)), 20)}'s lead, in points")
    for axes in grid.flat:
        axes.set(xlabel="Share uncovered", xlim=(0, 1.03))
        in_percent(axes.xaxis)
        axes.legend()
    return figure


def eyes_sections(results: Row) -> list[Section]:
    table = eyes_tables.uncovered(results)
    sections = [Section("Accuracy against the share uncovered", UNCOVERED, table, [accuracy_by_share(results)])]
    if results["placements"]:
        text = "The pen stays as wide as it was, and a drawing's place follows from its id."
        sections.append(Section("Placed drawings", text, eyes_tables.placements(results)))
    if results["eyes_differences"]:
        sections.append(Section("Paired differences", PAIRED, eyes_tables.differences(results)))
    return sections
