"""The report of a comparison or a training on single drawings."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

import numpy as np

from pixo_ai.core.intervals import ALPHA, Estimate
from pixo_ai.harness.results import Row, label, return_interval
from pixo_ai.harness.statistics import Bounds, across_runs
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.ranking import Standings, mean_of
from pixo_ai.reports.reporter import Figures
from pixo_ai.reports.task_reporter import CORRECTED, TaskReporter
from pixo_ai.tasks.reveal import tables
from pixo_ai.tasks.reveal.playing import bounds_at
from pixo_ai.tasks.reveal.results import terms, who_named

RETURNS = (
    "A right guess pays 1, and each region costs its share of the cost. Every agent plays the same drawings, once "
    "each. Intervals take the drawing as their unit. They are conditional on these eyes and on each fitted or trained "
    "agent, so they cover other drawings, and not other training seeds."
)
CURVES = (
    "The dashed line joins the fixed views that are best on play_train, as scored on these drawings. A gain is an "
    "agent's accuracy minus that line's at the same mean share, or under the same budget, paired by drawing. 'Saved' "
    "is the part of what the line uncovers for the same accuracy that the agent does without. Each interval holds at "
    "95% on its own, and no privileged agent's gain is drawn."
)
POOLED = (
    "The mean over the seeds of runs that are otherwise alike. Their drawings are the same or overlap, so Student's t "
    "interval over the seeds cannot cover other drawings. The 95% interval here adds a run's own reach over drawings "
    "to it, as the root of the sum of their squares. With a single seed it covers the drawings alone."
)
READABLE = {"curves": tables.curves, "seating": tables.seating}


class RevealReporter(TaskReporter):
    csv_tables = ("returns", "curves")

    ranked_within = ("pattern", "cost", "budget")
    method = RETURNS
    paired_method = f"Differences in return on the same drawings. {CORRECTED}"
    pooled_method = POOLED

    def subject(self) -> str:
        return "One drawing"

    def title(self) -> str:
        return f"PIXO {self.results['kind']}: one drawing"

    def caption(self) -> str:
        return f"One drawing, with pattern={self.results['returns'][0]['pattern']}."

    def standings(self) -> Standings:
        """At the first of the costs."""
        first = self.results["returns"][0]
        rows, differences = (
            [row for row in self.results.get(name, ()) if row["cost"] == first["cost"]]
            for name in ("returns", "differences")
        )
        where = f" at {terms(first)} with pattern={first['pattern']}"
        about = {"where": where, "split": first["split"], "terms": str(self.hashes_of("data", "pattern"))}
        return Standings.of(self.results, rows, self.score, differences, bounds=self.bounds(first), **about)

    def lead(self) -> str:
        standings = self.standings()
        leader = self.leader(standings)
        row, *others = self.rows_of(leader)
        sentences = [
            f"{standings.claim(leader)}. Of {row['drawings']:,} drawings in {row['split']}, {who_named(row)}, and it "
            f"uncovers {row['opened']:.1%} of each on average.",
            standings.verdict(leader, self.is_training),
            "Each of the other costs is ranked apart in the table." if others else "",
        ]
        return " ".join(filter(None, sentences))

    def tables(self) -> dict[str, list[Row]]:
        return super().tables() | {name: self.results[name] for name in ("curves", "looks")}

    def cells(self, name: str) -> list[Cells]:
        return READABLE[name](self.results) if name in READABLE else super().cells(name)

    def score_cells(self, row: Row) -> Cells:
        return tables.return_cells(self.results, row)

    def gap_cells(self, row: Row) -> Cells:
        return {"Terms": terms(row)} | super().gap_cells(row)

    def shown(self) -> Sequence[str]:
        return super().shown() if self.is_training else ("returns", "seating")

    def score_figures(self) -> Figures:
        from pixo_ai.tasks.reveal.plots import accuracy_curves, where_agents_look

        return {plot.__name__: partial(plot, self.results) for plot in (accuracy_curves, where_agents_look)}

    def further_sections(self) -> list[Section]:
        sections = [Section("Where each agent looks", figures=[self.score_figures()["where_agents_look"]()])]
        if self.results["curves"]:
            sections.append(Section("The points of the curves", CURVES, self.cells("curves")))
        return [*sections, Section("How each saw and guessed", table=self.cells("seating"))]

    def bounds(self, row: Row) -> Bounds:
        return bounds_at(row["cost"])

    def over_seeds(self, estimates: Sequence[Estimate], bounds: Bounds | None, alpha: float = ALPHA) -> Estimate:
        """All seeds play the same drawings, so a run's own reach over drawings is added to that over the seeds."""
        mean, own_low, own_high = mean_of(estimates)
        if len(estimates) == 1:
            return Estimate(mean, own_low, own_high)
        least, most = bounds or (-np.inf, np.inf)
        _, low, high = across_runs(np.array([one.value for one in estimates]), bounds, alpha)
        down = float(np.hypot(mean - low, mean - own_low))
        up = float(np.hypot(high - mean, own_high - mean))
        return Estimate(mean, max(mean - down, least), min(mean + up, most))

    def over_episodes(self, estimates: Sequence[Estimate]) -> Estimate:
        """Another seed brings no other drawings."""
        return mean_of(estimates)

    def pooled_row(self, rows: Sequence[Row]) -> Row:
        row = {key: rows[0][key] for key in ("agent", "pattern", "cost", "budget", "split", "drawings", "privileged")}
        row["seeds"] = len(rows)
        row |= zip(("mean_return", "low", "high"), self.pooled_estimate(rows), strict=True)
        for key in ("accuracy", "opened", "own_words", "own_accuracy"):
            values = [one[key] for one in rows]
            row[key] = None if None in values else fmean(values)
        return row

    def pooled_cells(self, row: Row) -> Cells:
        return {
            "Agent": label(self.results, row["agent"]),
            "Terms": f"{row['pattern']}, {terms(row)}",
            "Seeds": str(row["seeds"]),
            "Mean return (95% interval)": return_interval(row),
            "Named": f"{row['accuracy']:.1%}",
            "Words chosen by": tables.chosen_by(row),
            "Uncovered": f"{row['opened']:.1%}",
            "Split": row["split"],
        }
