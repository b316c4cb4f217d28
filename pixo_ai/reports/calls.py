"""What the agents that kept transcripts asked, paid and got wrong, as a table for a reader."""

from pixo_ai.harness.language.transcripts import COUNTS
from pixo_ai.harness.results import Row
from pixo_ai.reports.pages import Cells, Section

CALLS = "calls"
MEANING = (
    "A call is one answer of a model, whether it came from the server or from the cache. An answer that could not be "
    "read, or was illegal, is asked for once more. 'Replaced' counts the decisions in which that failed too, so that a "
    "pass or a random legal move was played."
)


def _cell(name: str, value: object) -> str:
    return f"{value:,}" if name in ("decisions", *COUNTS) else str(value)


def call_cells(results: Row) -> list[Cells]:
    rows = results.get(CALLS, [])
    names = [name for name in (rows[0] if rows else ()) if any(row[name] not in (None, "") for row in rows)]
    return [{name.replace("_", " ").capitalize(): _cell(name, row[name]) for name in names} for row in rows]


def call_sections(results: Row) -> list[Section]:
    return [Section("Calls to language models", MEANING, call_cells(results))] if CALLS in results else []
