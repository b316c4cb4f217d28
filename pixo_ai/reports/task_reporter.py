"""The report of any task's comparison or training. A task may change any part of it."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from pixo_ai.core.intervals import ALPHA, Estimate
from pixo_ai.harness.results import DECISIONS, EPISODES, TRAINING, TRANSCRIPTS, Row, label, p_text, return_interval
from pixo_ai.harness.statistics import Bounds, across_estimates, all_episodes
from pixo_ai.harness.task import TEST
from pixo_ai.reports.calls import CALLS, call_cells, call_sections
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.pooling import Pool
from pixo_ai.reports.ranking import Standings, best_first, estimate_in, gains_first
from pixo_ai.reports.reporter import Figures, Merged, Reporter

CORRECTED = (
    "The intervals hold all together at 95% (Bonferroni), and the p-values are corrected for the number of comparisons "
    "(Holm)."
)
POLICY = "policy"  # what a training's results call what it trained
MEMORISING = "If its figures on its training split and on play_val part, it is memorising."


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

    files: Mapping[str, str] = {
        "episodes": EPISODES,
        "decisions": DECISIONS,
        "transcripts": TRANSCRIPTS,
        **Reporter.files,
    }
    csv_tables: Sequence[str] = ("returns",)
    latex_tables: Sequence[str] = ("returns",)

    rows = "returns"  # the main table, by its key in the results
    score = "mean_return"  # its leading column
    pooled_rows = "pooled_returns"  # the same two, over seeds
    pooled_score = "mean_return"
    curve_score = "return"  # how its columns in the learning curves end
    score_label = "Mean return"
    ranked_within: Sequence[str] = ()  # the columns in which rows must agree, to be ranked against each other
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

    def standings(self) -> Standings:
        # One score for each agent, by which they are ranked.
        rows = self.results[self.rows]
        settings = {key: value for key, value in self.run.config.items() if key.startswith("options.")}
        terms = f"{sorted(settings.items())} {self.hashes_of('task', 'data')}"
        about = {"split": rows[0]["split"], "terms": terms, "bounds": self.bounds(rows[0])}
        return Standings.of(self.results, rows, self.score, self.results.get("differences", ()), **about)

    def hashes_of(self, *names: str) -> list[str]:
        # Those of some inputs, or of the agents with these names.
        hashes = self.run.manifest["hashes"]
        own = tuple(f"({name})" for name in names)
        return sorted(str(value) for key, value in hashes.items() if key in names or key.endswith(own))

    def leader(self, standings: Standings) -> str:
        # A training's result is its policy's, and a comparison's that of the best agent that is not privileged.
        return POLICY if self.is_training and POLICY in standings.scores else standings.ranked[0]

    def rows_of(self, leader: str) -> list[Row]:
        return [row for row in self.results[self.rows] if label(self.results, row["agent"]) == leader]

    def lead(self) -> str:
        """The result, in a sentence or two, and whether the leader can be told from the next."""
        standings = self.standings()
        leader = self.leader(standings)
        (row,) = self.rows_of(leader)
        result = f"{standings.claim(leader)} over {row['episodes']:,} episodes in {row['split']}."
        return f"{result} {standings.verdict(leader, self.is_training)}".strip()

    def ranked(self) -> Row:
        # The results as a reader gets them, with the best first.
        rows = best_first(self.results[self.rows], self.score, self.ranked_within)
        differences = gains_first(self.results.get("differences", ()), self.ranked_within)
        return self.results | {self.rows: rows, "differences": differences}

    def tables(self) -> dict[str, list[Row]]:
        """Rows of numbers, by the names that `Run.table` takes."""
        seating = [{"agent": name, **row} for name, row in self.results["agents"].items()]
        tables = {name: self.results.get(name, []) for name in (self.rows, "differences", "splits", CALLS)}
        return tables | {"seating": seating}

    def cells(self, name: str) -> list[Cells]:
        if name in (self.rows, "splits"):
            return list(map(self.score_cells, self.ranked()[name]))
        if name == "differences":
            return list(map(self.difference_cells, self.ranked()[name]))
        if name == CALLS:
            return call_cells(self.results)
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
            keys = [
                key for key in columns if key.startswith(("play_", "eyes_", "all_")) and key.endswith(self.curve_score)
            ]
            what = f"{self.score_label}, in a short evaluation"
            figures["learning_curves"] = partial(learning_curves, {"policy": [curve]}, keys, what)
        return figures

    def score_figures(self) -> Figures:
        # The first stands beside the main table.
        from pixo_ai.reports.score_plots import mean_returns

        return {"mean_returns": partial(mean_returns, self.ranked())}

    def main_section(self) -> Section:
        first, *_ = self.score_figures().values()
        return Section(self.rows.capitalize(), self.method, self.cells(self.rows), [first()])

    def paired_figures(self) -> list[Any]:
        return []

    def sections(self) -> list[Section]:
        sections = [self.main_section(), *call_sections(self.results)]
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

    def over_seeds(self, estimates: Sequence[Estimate], bounds: Bounds | None, alpha: float = ALPHA) -> Estimate:
        return across_estimates(estimates, bounds, alpha)

    def gap_over_seeds(self, gaps: Sequence[Estimate], bounds: Bounds | None, alpha: float) -> Estimate:
        # The agents of a comparison are the same at every seed, which only deals more episodes.
        return self.over_seeds(gaps, bounds, alpha) if self.is_training else self.over_episodes(gaps)

    def over_episodes(self, estimates: Sequence[Estimate]) -> Estimate:
        return all_episodes(estimates)

    def pooled_estimate(self, rows: Sequence[Row]) -> Estimate:
        # From a row of each seed.
        return self.over_seeds([estimate_in(row, self.score) for row in rows], self.bounds(rows[0]))

    def pooled_row(self, rows: Sequence[Row]) -> Row:
        about = {"task": self.results["task"]} | {key: rows[0][key] for key in ("agent", "split", "privileged")}
        about |= {"seeds": len(rows), "episodes": sum(row["episodes"] for row in rows)}
        estimate = dict(zip((self.pooled_score, "low", "high"), self.pooled_estimate(rows), strict=True))
        means = {key: fmean(row[key] for row in rows) for key in ("steps", "truncated", *self.results["measures"])}
        return about | estimate | means

    def overall_rows(self, runs: Sequence[Row]) -> list[Row]:
        return []

    def pooled_cells(self, row: Row) -> Cells:
        cells = self.score_cells(row)
        return {"Agent": cells["Agent"], "Seeds": str(row["seeds"])} | cells

    def warning(self, leader: str, runs: Sequence["TaskReporter"]) -> str:
        # What a summary of an agent in some runs must add.
        return ""
