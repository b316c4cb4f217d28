"""Comparisons of eyes as rows of text, for the terminal, the report and LaTeX alike."""

from pixo_ai.reports.pages import Cells
from pixo_ai.tasks.board.tournament.results import Row, interval
from pixo_ai.tasks.board.views.tables import accuracy_cells

PLACED = {
    "half": "half size, anywhere, all doors",
    "quadrant": "in one quadrant, its door",
    "copies": "a copy in each quadrant, one door",
}


def _condition(row: Row) -> str:
    return PLACED[row["placement"]] if "placement" in row else f"{row['open']} open ({row['share']:.0%})"


def uncovered(results: Row) -> list[Cells]:
    return [{"Eyes": row["eyes"], "Regions": _condition(row), **accuracy_cells(row)} for row in results["uncovered"]]


def placements(results: Row) -> list[Cells]:
    return [{"Eyes": row["eyes"], "Placed": _condition(row), **accuracy_cells(row)} for row in results["placements"]]


def differences(results: Row) -> list[Cells]:
    return [
        {
            "Eyes": row["eyes"],
            "Minus": row["other"],
            "With": _condition(row),
            "Points (interval)": interval(row, "difference"),
            "p, corrected": "< 0.001" if row["p_value"] < 0.001 else f"{row['p_value']:.3f}",
        }
        for row in results["eyes_differences"]
    ]


def eyes_lead(results: Row) -> str:
    whole = [row for row in results["uncovered"] if row["share"] == 1]
    named = ", ".join(f"{row['eyes']} names {interval(row, 'top1')}" for row in whole)
    return (
        f"With all of pattern={results['pattern']} open, {named} of {whole[0]['n']:,} drawings in {results['split']}, "
        f"among {results['words']} words."
    )


# For each table, the key of the results that holds its rows of numbers.
EYES_TABLES = {"uncovered": uncovered, "placements": placements, "eyes_differences": differences}
