"""Scored agents in their places among a suite's reference scores."""

from collections.abc import Sequence
from math import isclose

from pixo_ai.harness.results import Row, return_interval
from pixo_ai.harness.suites import ranked
from pixo_ai.reports.pages import Cells

THIS_RUN, REFERENCE = "this run", "reference"
COLUMNS = ("agent", "score", "low", "high", "seeds", "episodes", "privileged", "seat")
REFERENCE_DIGITS = 5


def _repeats(row: Row, reference: Row) -> bool:
    if row["agent"] != reference["agent"] or None in (row["score"], reference["score"]):
        return False
    return isclose(row["score"], reference["score"], abs_tol=10**-REFERENCE_DIGITS)


def with_ranks(rows: Sequence[Row], references: Sequence[Row]) -> list[Row]:
    """From the best to the worst. An agent has no rank if it is privileged, has no total, or played a shorter suite."""
    whole = max((row["episodes"] for row in references), default=0)
    competing = [row for row in rows if row["score"] is not None and not row["privileged"] and row["episodes"] >= whole]
    return [
        {"rank": 1 + sum(other["score"] > row["score"] for other in competing) if row in competing else None} | row
        for row in ranked(rows)
    ]


def standings(results: Row) -> list[Row]:
    """A reference that the run has just scored again stands there once."""
    own = results["scores"]
    known = [row for row in results["references"] if row["score"] is not None]
    references = [row for row in known if not any(_repeats(one, row) for one in own)]
    sources = [(row, THIS_RUN) for row in own] + [(row, REFERENCE) for row in references]
    return with_ranks([{key: row[key] for key in COLUMNS} | {"source": source} for row, source in sources], known)


def marked(row: Row, name: str | None = None) -> str:
    return (name or row["agent"]) + (" (privileged)" if row["privileged"] else "")


def score_text(row: Row) -> str:
    return "no total" if row["score"] is None else return_interval(row, "score")


def standing_cells(row: Row) -> Cells:
    return {
        "Rank": str(row["rank"] or ""),
        "Agent": marked(row),
        "Score (95% interval)": score_text(row),
        "Seeds": str(row["seeds"]) if row["seeds"] > 1 else "",
        "Episodes": f"{row['episodes']:,}",
        "Asks for": row["seat"],
    }
