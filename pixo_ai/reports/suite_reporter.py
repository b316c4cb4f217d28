"""The report of `pixo score`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pixo_ai.harness.results import TRANSCRIPTS, Row, return_interval
from pixo_ai.harness.suites import ranked
from pixo_ai.harness.task import TEST
from pixo_ai.reports.calls import CALLS, call_cells, call_sections
from pixo_ai.reports.grouping import as_text
from pixo_ai.reports.leaderboard import REFERENCE, THIS_RUN, marked, score_text, standing_cells, standings
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.reporter import Figures, Merged, Reporter

METHOD = (
    "Every scenario counts the same. One policy's interval covers the luck of its games or drawings, and not another "
    "training. That of several seeds covers both. A privileged agent has no rank, nor has one that played fewer games."
)


def _without_empty_columns(rows: list[Cells]) -> list[Cells]:
    return [{key: cell for key, cell in row.items() if any(other[key] for other in rows)} for row in rows]


class SuiteReporter(Reporter):
    files: Mapping[str, str] = {"transcripts": TRANSCRIPTS}
    csv_tables = ("scores", "leaderboard", "scenarios", "differences", "seeds")
    latex_tables = ("scores", "scenarios")

    @property
    def suite(self) -> Row:
        return self.results["suite"]

    def title(self) -> str:
        return f"Scores on {self.suite['name']}"

    def caption(self) -> str:
        return f"{self.title()} ({self.suite['split']}), with 95% intervals."

    def _totals(self) -> list[Row]:
        """The best first, and the privileged last."""
        rows = [row for row in self.results["scores"] if row["score"] is not None]
        return sorted(rows, key=lambda row: row["privileged"])

    def lead(self) -> str:
        totals = self._totals()
        sentences = []
        if totals:
            sentences = [self._claim(totals[0]), self._against_next(totals), self._place(totals[0]), self._baseline()]
        for row in self.results["scores"]:
            if row["reason"]:
                sentences.append(f"{row['agent']} gets no total, since {row['reason']}")
        return " ".join(filter(None, sentences))

    def _claim(self, row: Row) -> str:
        over = f"as the mean of {row['seeds']} seeds" if row["seeds"] > 1 else "as a single policy"
        level = self.results["chance_level"]
        yardstick = "" if level is None else f"; chance level is {level:g}"
        return f"{marked(row)} scores {score_text(row)} on {self.suite['name']}, {over}{yardstick}."

    def _against_next(self, totals: Sequence[Row]) -> str:
        if len(totals) < 2 or totals[1]["privileged"] != totals[0]["privileged"]:
            return ""
        pair = (totals[0]["agent"], totals[1]["agent"])
        gap = next(row for row in self.results["differences"] if (row["agent"], row["other"]) == pair)
        verdict = "It leads" if gap["low"] > 0 else "It cannot be told from"
        return f"{verdict} {pair[1]}: the paired difference is {gap_text(gap)}."

    def _place(self, best: Row) -> str:
        rows = [row for row in standings(self.results) if row["rank"]]
        own = [row for row in rows if (row["agent"], row["source"]) == (best["agent"], THIS_RUN)]
        if not own or not self.results["references"]:
            return ""
        references = [row for row in rows if row["source"] == REFERENCE]
        near = [row for row in references if row["low"] <= best["high"] and best["low"] <= row["high"]]
        overlap = f", where its interval overlaps {len(near)} of the references" if near else ""
        return f"It ranks {own[0]['rank']} of {len(rows)} on the leaderboard{overlap}."

    def _baseline(self) -> str:
        """Unless the run has scored it again."""
        for row in standings(self.results):
            if (row["agent"], row["source"]) == (self.suite["baseline"], REFERENCE):
                return f"The baseline to cite, {row['agent']}, scores {score_text(row)}."
        return ""

    def tables(self) -> dict[str, list[Row]]:
        tables = {name: self.results[name] for name in ("scores", "scenarios", "differences", "seeds")}
        return tables | {"leaderboard": standings(self.results), CALLS: self.results.get(CALLS, [])}

    def cells(self, name: str) -> list[Cells]:
        if name == CALLS:
            return call_cells(self.results)
        if name in self.files:
            return super().cells(name)
        rows = self.tables()[name]
        if name == "leaderboard":
            has_references = bool(self.results["references"])
            cells = [standing_cells(row) | {"From": row["source"] if has_references else ""} for row in rows]
        elif name == "scores":
            cells = [standing_cells(row | {"rank": None}) for row in rows]
        elif name == "scenarios":
            cells = self._scenario_cells()
        elif name == "seeds":
            cells = [{"Method": row["agent"], "Seed": row["policy"], "Score": score_text(row)} for row in rows]
        else:
            cells = [
                {"Agent": self._name(row["agent"]), "Minus": self._name(row["other"]), "Difference": gap_text(row)}
                for row in rows
            ]
        return _without_empty_columns(cells)

    def _name(self, agent: str) -> str:
        return marked(next(row for row in self.results["scores"] if row["agent"] == agent))

    def _scenario_cells(self) -> list[Cells]:
        found = {(row["agent"], row["scenario"]): row for row in self.results["scenarios"]}
        cells = []
        for scenario in self.suite["scenarios"]:
            row = {"Scenario ": scenario}  # with a space, so that no agent's name takes its column
            for agent in self.results["scores"]:
                own = found[agent["agent"], scenario]
                row[marked(agent)] = "cannot play" if own["reason"] else score_text(own)
            cells.append(row)
        return cells

    def shown(self) -> Sequence[str]:
        return ["scenarios", "differences", "leaderboard"]

    def figures(self) -> Figures:
        from pixo_ai.reports import suite_plots

        figures: Figures = {}
        if self._totals():
            figures["leaderboard"] = partial(suite_plots.leaderboard, self.results)
        if any(row["score"] is not None for row in self.results["scenarios"]):
            figures["scenario_scores"] = partial(suite_plots.scenario_scores, self.results)
        return figures

    def sections(self) -> list[Section]:
        figures = {name: [draw()] for name, draw in self.figures().items()}
        measure = f"A score is the mean {self.results['measure']}. " if self.results["measure"] else ""
        sections = [Section("Leaderboard", measure + METHOD, self.cells("leaderboard"), figures.get("leaderboard", ()))]
        if self.results["differences"]:
            text = "All agents met the same games or drawings. These intervals hold all together, at 95%."
            sections.append(Section("Paired differences", text, self.cells("differences")))
        text = "Each has its own 95% interval, which is not corrected for their number."
        sections.append(Section("Scenarios", text, self.cells("scenarios"), figures.get("scenario_scores", ())))
        sections += call_sections(self.results)
        if self.results["seeds"]:
            sections.append(Section("Each seed", "With the interval of a single policy.", self.cells("seeds")))
        if refusals := [row for row in self.results["scenarios"] if row["reason"]]:
            table = [{"Agent": row["agent"], "Scenario": row["scenario"], "Why": row["reason"]} for row in refusals]
            sections.append(Section("What could not be played", "", table))
        settings = [
            {"Scenario": name, "Settings": " ".join(f"{key}={as_text(value)}" for key, value in own.items())}
            for name, own in self.suite["scenarios"].items()
        ]
        return [*sections, Section("The suite", f"On {self.suite['split']}, of task={self.suite['task']}.", settings)]

    def objective(self) -> float:
        totals = self._totals()
        return totals[0]["score"] if totals and self.suite["split"] != TEST else float("nan")

    @classmethod
    def merge(cls, reporters: Sequence[Any]) -> Merged:
        """Each suite's rows side by side. Only `pixo score` pools seeds, since that takes their single episodes."""
        by_suite: dict[tuple[str, str], list[Row]] = {}
        for reporter in reporters:
            rows = by_suite.setdefault((reporter.suite["name"], reporter.suite["hash"]), [])
            rows += [{"run": reporter.run.name} | row for row in reporter.results["scores"]]
        merged = Merged(results={"scores": []})
        for (name, _), rows in by_suite.items():
            rows = ranked(rows)
            cells = [standing_cells(row | {"rank": None}) | {"Run": row["run"]} for row in rows]
            merged.sections.append(Section(f"Scores on {name}", METHOD, _without_empty_columns(cells)))
            merged.results["scores"] += rows
            if totals := [row for row in rows if row["score"] is not None and not row["privileged"]]:
                merged.lead += f"The highest score on {name} is {score_text(totals[0])}, of {totals[0]['agent']}. "
        merged.lead += "For paired differences, score the agents in one run."
        return merged


def gap_text(row: Row) -> str:
    return return_interval(row, "difference")
