"""The report of any task's comparison or training. A task may change any part of it."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from pixo_ai.core.intervals import Estimate
from pixo_ai.harness.results import DECISIONS, EPISODES, TRAINING, Row, label, p_text, return_interval
from pixo_ai.harness.statistics import Bounds, across_runs
from pixo_ai.harness.task import TEST
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.pooling import Pool
from pixo_ai.reports.reporter import Figures, Merged, Reporter

CORRECTED = (
    "The intervals hold all together at 95% (Bonferroni), and the p-values are corrected for the number of comparisons "
    "(Holm)."
)
MEMORISING = "If its figures on play_train and play_val part, it is memorising."


class TaskReporter(Reporter):
    """The tables, figures and leading sentence of a task's runs. Name a subclass as your task's `reporter`.

    What you add to `tables()` or `figures()` gets a section in the report, and a name in `Run.table` or `Run.figure`.
    `self.results` is what `results.json` holds, and `self.read("episodes")` has a row for each episode.

    Args:
        run: The run's `folder`, `config`, `manifest`, `results` and learning `curve`.

    Example:
        >>> class MazeReporter(pixo_ai.TaskReporter):
        ...     def lead(self):
        ...         return f"In the maze, {super().lead()}"
    """

    files: Mapping[str, str] = {"episodes": EPISODES, "decisions": DECISIONS, **Reporter.files}
    csv_tables: Sequence[str] = ("returns",)
    latex_tables: Sequence[str] = ("returns",)

    rows = "returns"  # the main table, by its key in the results
    score = "mean_return"  # its leading column
    pooled_rows = "pooled_returns"  # the same two, over seeds
    pooled_score = "mean_return"
    curve_score = "return"  # how its columns in the learning curves end
    score_label = "Mean return"
    conditions: Mapping[str, Sequence[str]] = {"splits": ["split"]}  # what a choice among groups says, if it differs
    method = (
        "Every agent plays the same episodes. Intervals take the episode as their unit: Wilson's if the task states "
        "its return_range, and else Student's. They are conditional on each trained policy, and on any data of the "
        "task, so they do not cover other training seeds."
    )
    paired_method = f"Differences in return on the same episodes. {CORRECTED}"
    pooled_method = (
        "The mean over the seeds of runs that are otherwise alike, with Student's 95% t interval. A seed gives a "
        "training and its episodes, so the interval covers both. With a single seed it covers the episodes alone."
    )

    @property
    def is_training(self) -> bool:
        return self.results["kind"] == TRAINING

    def subject(self) -> str:
        return self.results["task"]

    def title(self) -> str:
        return f"{self.subject()}: a {self.results['kind']}"

    def caption(self) -> str:
        return f"The task {self.results['task']}."

    def leading(self, rows: Sequence[Row], key: str) -> Row:
        # A training's result is its policy's, and a comparison's that of the best agent that is not privileged.
        if self.is_training:
            return next(row for row in rows if row["agent"] == "policy")
        return max(rows, key=lambda row: (not row["privileged"], row[key]))

    def lead(self) -> str:
        """The result, in a sentence or two."""
        row = self.leading(self.results[self.rows], self.score)
        who = label(self.results, row["agent"])
        return f"{who} returns {return_interval(row)} over {row['episodes']:,} episodes in {row['split']}."

    def tables(self) -> dict[str, list[Row]]:
        """Rows of numbers, by the names that `Run.table` takes."""
        seating = [{"agent": name, **row} for name, row in self.results["agents"].items()]
        tables = {name: self.results.get(name, []) for name in (self.rows, "differences", "splits")}
        return tables | {"seating": seating}

    def cells(self, name: str) -> list[Cells]:
        if name in (self.rows, "splits"):
            return list(map(self.score_cells, self.results[name]))
        if name == "differences":
            return list(map(self.difference_cells, self.results[name]))
        return super().cells(name)

    def score_cells(self, row: Row) -> Cells:
        return {
            "Agent": label(self.results, row["agent"]),
            "Return (95% interval)": return_interval(row),
            **{name: f"{row[name]:.4g}" for name in self.results["measures"]},
            "Steps": f"{row['steps']:.1f}",
            "Truncated": f"{row['truncated']:.1%}",
            "Episodes": f"{row['episodes']:,}",
            "Split": row["split"],
        }

    def difference_cells(self, row: Row) -> Cells:
        agents = {"Agent": label(self.results, row["agent"]), "Minus": label(self.results, row["other"])}
        return agents | self.gap_cells(row) | {"p, corrected": p_text(row["p_value"])}

    def gap_cells(self, row: Row) -> Cells:
        return {"Return (interval)": return_interval(row, "difference")}

    def shown(self) -> Sequence[str]:
        return ("splits", self.rows)

    def figures(self) -> Figures:
        """A function that draws each, by the names that `Run.figure` takes."""
        from pixo_ai.reports.score_plots import learning_curves

        figures = self.score_figures()
        if curve := self.run.curve:
            columns = dict.fromkeys(key for row in curve for key in row)
            keys = [key for key in columns if key.startswith(("play_", "all_")) and key.endswith(self.curve_score)]
            what = f"{self.score_label}, in a short evaluation"
            figures["learning_curves"] = partial(learning_curves, {"policy": [curve]}, keys, what)
        return figures

    def score_figures(self) -> Figures:
        # The first stands beside the main table.
        from pixo_ai.reports.score_plots import mean_returns

        return {"mean_returns": partial(mean_returns, self.results)}

    def main_section(self) -> Section:
        first, *_ = self.score_figures().values()
        return Section(self.rows.capitalize(), self.method, self.cells(self.rows), [first()])

    def paired_figures(self) -> list[Any]:
        return []

    def sections(self) -> list[Section]:
        sections = [self.main_section()]
        if self.is_training:
            story = f"{self.results['training']['story']} {MEMORISING}"
            sections.append(Section("Training", story, self.cells("splits"), [self.figures()["learning_curves"]()]))
        if self.results["differences"]:
            table = self.cells("differences")
            sections.append(Section("Paired differences", self.paired_method, table, self.paired_figures()))
        return sections + self.further_sections()

    def further_sections(self) -> list[Section]:
        # One for each name that a subclass has added, with the table and the figure of that name.
        tables = [name for name, rows in self.tables().items() if rows and name not in TaskReporter.tables(self)]
        figures = {name: draw for name, draw in self.figures().items() if name not in TaskReporter.figures(self)}
        return [
            Section(
                name.replace("_", " ").capitalize(),
                table=self.cells(name) if name in tables else (),
                figures=[figures[name]()] if name in figures else (),
            )
            for name in dict.fromkeys([*tables, *figures])
        ]

    def objective(self) -> float:
        rows = self.results.get("splits", [])[::-1] or self.results[self.rows]
        return rows[0][self.score] if rows[0]["split"] != TEST else float("nan")

    # Over seeds, for `pooling.Pool`

    @classmethod
    def merge(cls, reporters: Sequence[Any]) -> Merged:
        return Pool(reporters).merged()

    def bounds(self, row: Row) -> Bounds | None:
        return self.results["return_range"]

    def pooled_estimate(self, rows: Sequence[Row], seeds: int) -> Estimate:
        # `rows` stand seed after seed. A run's are averaged first, since one policy played them all.
        scores = np.reshape([row[self.score] for row in rows], (seeds, -1)).mean(1)
        mean, low, high = across_runs(scores, self.bounds(rows[0]))
        if np.ptp(scores) < 1e-12:  # seeds that happen to agree are no proof that more episodes would
            low, high = (fmean(row[end] for row in rows) for end in ("low", "high"))
        return Estimate(mean, low, high)

    def pooled_row(self, rows: Sequence[Row]) -> Row:
        about = {"task": self.results["task"]} | {key: rows[0][key] for key in ("agent", "split", "privileged")}
        about |= {"seeds": len(rows), "episodes": sum(row["episodes"] for row in rows)}
        estimate = dict(zip((self.pooled_score, "low", "high"), self.pooled_estimate(rows, len(rows)), strict=True))
        means = {key: fmean(row[key] for row in rows) for key in ("steps", "truncated", *self.results["measures"])}
        return about | estimate | means

    def overall_rows(self, runs: Sequence[Sequence[Row]]) -> list[Row]:
        return []

    def pooled_cells(self, row: Row) -> Cells:
        cells = self.score_cells(row)
        return {"Agent": cells["Agent"], "Seeds": str(row["seeds"])} | cells

    def can_compete(self, row: Row, first: Row) -> bool:
        return True

    def scale(self, row: Row) -> float:
        # What makes the scores of groups comparable.
        return 1.0

    def pooled_claim(self, row: Row) -> str:
        who = f"{row['agent']} (privileged)" if row["privileged"] else row["agent"]
        return f"{who} returns {return_interval(row)}"

    def yardstick(self, row: Row) -> str:
        return ""

    def warning(self, row: Row, rows: Sequence[Row]) -> str:
        return ""
