"""Measures of eyes as rows of text, for the terminal, the report and LaTeX alike."""

from pixo_ai.drawings.doors import DOORS, VIEWS, door_letters
from pixo_ai.harness.results import Row, interval, p_text
from pixo_ai.reports.pages import Cells
from pixo_ai.reports.ranking import best_first, gains_first

PLACED = {
    "half": "half size, anywhere, all doors",
    "quadrant": "in one quadrant, its door",
    "copies": "a copy in each quadrant, one door",
}


def accuracy_cells(row: Row) -> Cells:
    top5 = {"top5": row["top5"], "low": row.get("top5_low"), "high": row.get("top5_high")}
    return {
        "Top-1 (95% interval)": interval(row, "top1"),
        "Top-5": interval(top5, "top5") if "top5_low" in row else f"{row['top5']:.1%}",
        "Calibration error": f"{row['ece']:.3f}" if "ece" in row else "",
        "Drawings": f"{row['n']:,}",
    }


def views(results: Row) -> list[Cells]:
    """Each set of doors, and after those with as many doors open, their mean."""
    means = {row["doors"]: row for row in results.get("open_doors", ())}
    table = []
    for count in range(DOORS + 1):
        alike = [view for view in range(VIEWS) if view.bit_count() == count]
        rows = {door_letters(view) or "none": results["masks"][str(view)] for view in alike}
        if len(alike) > 1 and count in means:
            rows[f"any {count} (mean)"] = means[count]
        table += [{"Open": name, **accuracy_cells(row)} for name, row in rows.items()]
    return table


def _condition(row: Row) -> str:
    return PLACED[row["placement"]] if "placement" in row else f"{row['open']} open ({row['share']:.0%})"


def uncovered(results: Row) -> list[Cells]:
    rows = best_first(results["uncovered"], "top1", ["open"])
    return [{"Eyes": row["eyes"], "Regions": _condition(row), **accuracy_cells(row)} for row in rows]


def placements(results: Row) -> list[Cells]:
    rows = best_first(results["placements"], "top1", ["placement"])
    return [{"Eyes": row["eyes"], "Placed": _condition(row), **accuracy_cells(row)} for row in rows]


def differences(results: Row) -> list[Cells]:
    return [
        {
            "Eyes": row["eyes"],
            "Minus": row["other"],
            "With": _condition(row),
            "Points (interval)": interval(row, "difference"),
            "p, corrected": p_text(row["p_value"]),
        }
        for row in gains_first(results["eyes_differences"], ["open", "placement"], "eyes")
    ]


def doors_lead(results: Row) -> str:
    masks = results["masks"]
    if "open_doors" in results:
        one_door = interval(results["open_doors"][1], "top1")
    else:  # an interval would take the drawings, which these results do not hold
        one_door = f"{sum(masks[str(1 << door)]['top1'] for door in range(DOORS)) / DOORS:.1%}"
    return (
        f"With all doors open the eyes name {interval(masks['15'], 'top1')} of {masks['15']['n']:,} drawings in "
        f"{results['split']}, among {results['words']} words; with one door, {one_door}."
    )
