"""A finished run."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.errors import check_choice
from pixo_ai.core.run_folders import REPORT, RESULTS, read_manifest, read_results, unfinished_error
from pixo_ai.learning.roster import snapshots_in
from pixo_ai.reports.reporter import Reporter, latex_of
from pixo_ai.runs.config import read_config
from pixo_ai.runs.reporting import finished_run, reporter_of

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure


class Run:
    """What `train`, `reveal` and `load_run` give. Wherever a run folder names an agent or eyes, a run does too.

    Attributes:
        folder: Where its files are.
        config: The settings that really ran, as a nested dict.
        manifest: Its command, the versions of the code, and the arguments and hashes of its parts and inputs.
        results: What `results.json` holds, with its `kind`, its `task` and the `caveats` of its figures.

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
        return f"{self.reporter.lead()}\nReport: {self.folder / REPORT}"

    @cached_property
    def reporter(self) -> Reporter:
        return reporter_of(finished_run(self._home, self.results))

    @property
    def tables(self) -> list[str]:
        """The names that `table` and `latex` take."""
        in_results = [name for name, rows in self.reporter.tables().items() if rows]
        return in_results + [name for name, file in self.reporter.files.items() if (self._home / file).exists()]

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes. Each of ours is that of a function in `pixo_ai.plots`."""
        return list(self.reporter.figures())

    @property
    def snapshots(self) -> list[Path]:
        """The policy at the points that `snapshots=` asked for, from the first to the last. Each is an agent."""
        return snapshots_in(Path(self))

    def table(self, name: str) -> "pandas.DataFrame":
        """One of its tables, with numbers as numbers.

        Args:
            name: One of `tables`. A tournament has `matches`, `differences`, `styles`, `seating` and `games`. A
                training adds `splits` and `metrics`. Eyes have `views`, `open_doors`, `shapley` and `drawings`.
                With `task=reveal` there are `returns`, `curves`, `looks`, `differences`, `seating` and `episodes`.
                A task of your own has `returns`, `differences`, `episodes` and any that its reporter adds.
        """
        import pandas

        if check_choice("table", name, self.tables) in self.reporter.files:
            return self.reporter.read(name)
        return pandas.DataFrame(self.reporter.tables()[name])

    def latex(self, name: str) -> str:
        """One of its tables, as LaTeX that needs the package booktabs.

        Args:
            name: One of `tables`.
        """
        return latex_of(self.reporter, check_choice("table", name, self.tables))

    def figure(self, name: str) -> "Figure":
        """One of its figures, for a notebook to show or for `savefig`.

        Args:
            name: One of `figures`.
        """
        figures = self.reporter.figures()
        return figures[check_choice("figure", name, figures)]()


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Open a finished run. It imports no code of the run's.

    Args:
        folder: What `train`, `compare` or `reveal` wrote. It may have been moved.

    Example:
        >>> pixo_ai.load_run("runs/b").table("matches")
    """
    return Run(folder)
