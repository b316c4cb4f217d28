"""A finished run."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.errors import check_choice
from pixo_ai.core.run_folders import REPORT, RESULTS, read_manifest, read_results, unfinished_error
from pixo_ai.learning.roster import snapshots_in
from pixo_ai.reports.merged_reporter import MergedReporter
from pixo_ai.reports.reporter import FinishedRun, Reporter, latex_of
from pixo_ai.runs.config import read_config
from pixo_ai.runs.reporting import finished_run, reporter_of, results_of_many

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure


class Run:
    """What `train`, `reveal`, `report` and `load_run` give. Like its folder, it can name an agent or eyes.

    Attributes:
        folder: Where its files are.
        config: The settings that really ran, as a nested dict. A sweep or a merged report has none, and no manifest.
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
        self.config: dict[str, Any] = {}
        self.manifest: dict[str, Any] = {}
        self.results: dict[str, Any] = results_of_many(self.folder) or {}
        if self.results:
            return
        self.config = read_config(self.folder)
        if not (self.folder / RESULTS).exists():
            raise unfinished_error(self.folder)
        self.manifest = read_manifest(self.folder)
        self.results = read_results(self.folder)
        del self.results["format"]

    def __fspath__(self) -> str:
        return str(self.folder if self.folder.absolute() == self._home else self._home)

    def __repr__(self) -> str:
        is_sweep = not self.config and not (self._home / REPORT).exists()
        return self.reporter.lead() if is_sweep else f"{self.reporter.lead()}\nReport: {self.folder / REPORT}"

    @cached_property
    def reporter(self) -> Reporter:
        if not self.config:
            return MergedReporter(FinishedRun(self._home, {}, {}, self.results, ()))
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
                `decisions=N` adds `decisions`, `field=mixed` adds `ratings`, and several fields add `overall`. A sweep
                or a merged report has `ranking`, `groups`, and `pooled` or `pooled_returns`.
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
    """Open a finished run, which imports no code of the run's, or a sweep, whose runs are merged as `report` does.

    Args:
        folder: What `train`, `compare`, `reveal` or `report` wrote. It may have been moved.

    Example:
        >>> pixo_ai.load_run("runs/b").table("matches")
    """
    return Run(folder)
