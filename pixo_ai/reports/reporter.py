"""What a finished run can say of itself: a leading sentence, tables, figures and a page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.metrics import METRICS
from pixo_ai.core.tables import FORMULA, latex_table
from pixo_ai.harness.results import Row
from pixo_ai.reports.pages import Cells, Report, Section

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

Curve = Sequence[Mapping[str, float]]
Figures = dict[str, Callable[[], "Figure"]]
TEXT_COLUMNS = (
    *("agent", "field", "opponents", "privileged", "id", "named_by"),
    *("word", "guess", "predicted", "true_word", "best_word"),
    *("record", "speaker", "reply"),
)


@dataclass
class FinishedRun:
    """What a run's folder holds."""

    folder: Path
    config: dict[str, Any]  # by dotted keys
    manifest: Row
    results: Row
    curve: Curve

    @property
    def name(self) -> str:
        return str(self.folder)


@dataclass
class Merged:
    """What some runs add to `pixo report`."""

    lead: str = ""
    sections: list[Section] = field(default_factory=list)
    results: Row = field(default_factory=dict)
    caveats: list[str] = field(default_factory=list)


class Reporter:
    """The base of reporters. Tasks, eyes and hands each have one.

    Args:
        run: What it reports on.

    Attributes:
        results: What the run's `results.json` holds.
        files: The tables that lie in the run's folder, each with the name of its file.
        csv_tables: Those of its tables that the run writes as CSV files.
        latex_tables: Those that it writes as LaTeX.
    """

    files: Mapping[str, str] = {"metrics": METRICS}
    text_columns: Sequence[str] = TEXT_COLUMNS
    csv_tables: Sequence[str] = ()
    latex_tables: Sequence[str] = ()

    def __init__(self, run: FinishedRun) -> None:
        self.run = run
        self.results = run.results

    def title(self) -> str:
        """Of its page."""
        raise NotImplementedError

    def lead(self) -> str:
        """The result, in a sentence or two."""
        raise NotImplementedError

    def caption(self) -> str:
        """Of its tables in LaTeX."""
        raise NotImplementedError

    def tables(self) -> dict[str, list[Row]]:
        """Rows of numbers, by the names that `Run.table` takes."""
        raise NotImplementedError

    def cells(self, name: str) -> list[Cells]:
        """A table as text for a reader.

        Args:
            name: One of `tables` or `files`.
        """
        tables = self.tables()
        rows = tables[name] if name in tables else self.read(name).to_dict("records")
        return [
            {key: f"{cell:.4g}" if isinstance(cell, float) else str(cell) for key, cell in row.items()} for row in rows
        ]

    def caveats(self) -> list[str]:
        """What a reader must know about its figures."""
        return self.results["caveats"]

    def shown(self) -> Sequence[str]:
        """The tables that a command prints, as far as the run has them."""
        return list(self.tables())

    def figures(self) -> Figures:
        """A function that draws each, by the names that `Run.figure` takes."""
        raise NotImplementedError

    def sections(self) -> list[Section]:
        """Of its page."""
        raise NotImplementedError

    def objective(self) -> float:
        """What a sweep may maximise. It never comes from `play_test`, and is NaN if there is nothing else."""
        raise NotImplementedError

    @classmethod
    def merge(cls, reporters: Sequence[Any]) -> Merged:
        """Put runs of one task, or of one other kind, side by side.

        Args:
            reporters: One for each run.
        """
        raise NotImplementedError

    def read(self, name: str) -> "pandas.DataFrame":
        """A table that lies in the run's folder.

        Args:
            name: One of `files`.
        """
        import pandas

        # As text, so that a long id keeps its digits, and a word such as "null" stays a word.
        return pandas.read_csv(
            self.run.folder / self.files[name], converters=dict.fromkeys(self.text_columns, _unguarded)
        )


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def latex_of(reporter: Reporter, name: str) -> str:
    cells = reporter.cells(name)
    return latex_table(list(cells[0]), [list(row.values()) for row in cells], reporter.caption())


def page_of(reporter: Reporter) -> Report:
    return Report(reporter.title(), reporter.lead(), reporter.sections(), reporter.caveats())
