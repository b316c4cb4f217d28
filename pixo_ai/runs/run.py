"""A finished run."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.parts import names_a_class
from pixo_ai.core.run_folders import REPORT, RESULTS, read_manifest, read_results, unfinished_error
from pixo_ai.core.tables import FORMULA
from pixo_ai.eyes.deck import Deck
from pixo_ai.runs.config import read_config
from pixo_ai.runs.contents import DECK, FILE_TABLES, READABLE, RESULT_TABLES, TEXT_COLUMNS, figures_of, latex_of

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure


class Run:
    """What `train`, `reveal` and `load_run` give. Wherever a run folder names an agent or eyes, a run does too.

    Attributes:
        folder: Where its files are.
        config: The settings that really ran, as a nested dict.
        manifest: Its command, the versions of the code, and the arguments and hashes of its parts and inputs.
        results: What `results.json` holds, with the `caveats` that its figures come with.

    Example:
        >>> run = pixo_ai.reveal(out="runs/seen")
        >>> run.table("open_doors")[["doors", "top1", "low", "high"]]
        >>> run.figure("lattice").savefig("lattice.pdf")
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()
        self._home = self.folder.absolute()  # the working folder may change
        self.config: dict[str, Any] = read_config(self.folder)
        if not (self.folder / RESULTS).exists():
            raise unfinished_error(self.folder)
        self.manifest: dict[str, Any] = read_manifest(self.folder)
        self.results: dict[str, Any] = read_results(self.folder)
        del self.results["format"]

    def __fspath__(self) -> str:
        return str(self.folder if self.folder.absolute() == self._home else self._home)

    def __repr__(self) -> str:
        from pixo_ai.reports import eyes_tables, hand_report
        from pixo_ai.tasks.board.views import reporter as reports
        from pixo_ai.tasks.reveal import reporter as solo_reports

        results = self.results
        lead = reports.reveal_lead if "masks" in results else reports.tournament_lead
        lead = reports.training_lead if "training" in results else lead
        lead = eyes_tables.eyes_lead if "uncovered" in results else lead
        lead = solo_reports.solo_lead if "returns" in results else lead
        lead = hand_report.hand_lead if "samples" in results else lead
        return f"{lead(results)}\nReport: {self.folder / REPORT}"

    @property
    def tables(self) -> list[str]:
        """The names that `table` and `latex` take."""
        in_results = [name for name, (key, _) in RESULT_TABLES.items() if self.results.get(key)]
        return in_results + [name for name, file in FILE_TABLES.items() if (self._home / file).exists()]

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes. Each is that of a function in `pixo_ai.plots`."""
        return list(figures_of(self._home, self.results, lambda: self._deck))

    def table(self, name: str) -> "pandas.DataFrame":
        """One of its tables, with numbers as numbers.

        Args:
            name: One of `tables`. A tournament has `matches`, `differences`, `styles`, `seating` and `games`. A
                training adds `splits` and `metrics`. Eyes have `views`, `open_doors`, `shapley` and `drawings`.
                With `task=reveal` there are `returns`, `curves`, `looks`, `differences`, `seating` and `episodes`.
        """
        import pandas

        if check_choice("table", name, self.tables) in RESULT_TABLES:
            return pandas.DataFrame(RESULT_TABLES[name][1](self.results))
        # As text, so that a long id keeps its digits, and a word such as "null" stays a word.
        return pandas.read_csv(self._home / FILE_TABLES[name], converters=dict.fromkeys(TEXT_COLUMNS, _unguarded))

    def latex(self, name: str) -> str:
        """One of its tables, as LaTeX that needs the package booktabs.

        Args:
            name: One of `tables`.
        """
        check_choice("table", name, self.tables)
        return latex_of(name, self.results, None if name in READABLE else self.table(name).to_dict("records"))

    def figure(self, name: str) -> "Figure":
        """One of its figures, for a notebook to show or for `savefig`.

        Args:
            name: One of `figures`.
        """
        figures = figures_of(self._home, self.results, lambda: self._deck)
        return figures[check_choice("figure", name, figures)]()

    @cached_property
    def _deck(self) -> Deck:
        if (self._home / DECK).exists():
            return Deck.load(self._home / DECK)
        # The run kept no deck, so it is made again.
        from pixo_ai.eyes.library import load_deck
        from pixo_ai.runs.job import source_of

        config = self.config
        eyes = self._home if config.get("trains") == "eyes" else config["eyes"]
        if names_a_class(eyes):
            raise PixoError(f"these figures need the code of {eyes}. Run `pixo reveal resume={self.folder}` once.")
        deck = load_deck(source_of(config), self.results["split"], eyes, all_words=config.get("all_words", False))
        if any(self.manifest["hashes"][kind] != deck.hashes[kind] for kind in ("data", "eyes")):
            raise PixoError(
                f"the drawings or eyes of {self.folder} have changed, so its figures cannot be drawn again."
            )
        return deck


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Open a finished run. It imports no code of the run's.

    Args:
        folder: What `train`, `compare` or `reveal` wrote. It may have been moved.

    Example:
        >>> pixo_ai.load_run("runs/b").table("matches")
    """
    return Run(folder)
