"""The report of a tournament, or of a training at the board."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pixo_ai.harness.results import DECISIONS, Row, interval, label
from pixo_ai.harness.statistics import Bounds, interquartile_mean
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.reporter import Figures, Merged, Reporter
from pixo_ai.reports.task_reporter import CORRECTED, TaskReporter
from pixo_ai.tasks.board.tournament.results import GAMES, held_out_line, truncation
from pixo_ai.tasks.board.views import tables

ALL_FIELDS = "all its fields"
MOST_DRAWN = 40  # differences in one figure
CONDITIONAL = (
    "One agent plays against copies of the field, and takes each seat as often as any other. A truncated game "
    "counts as not won. Intervals take the deal as their unit. They are conditional on this deck and on each trained "
    "policy: they cover the luck of the cards and dice, not other drawings or other training seeds. "
    "Between decks as large as the embedded play_test, the win rates that we measured have a standard deviation of "
    "0.1 to 0.2 points, and between decks of one drawing a word, 0.6 to 0.9."
)
POOLED = (
    "The mean over the seeds of runs that are otherwise alike, with Student's 95% t interval. For all of an agent's "
    "fields, each run's matches are averaged first. The interval covers deals and trainings, and is conditional on the "
    "deck. A single seed has none here: its interval over deals is under 'Each run'."
)
STYLE = (
    "Means for a game. 'Closes first' is the share of guesses at a box whose door the agent has just closed. With "
    "duplicate=true, 'Variance saved' is what that takes off the win rate's variance, against separate deals."
)
DRAWERS = (
    "Means for a game. 'Its points' are those that the agent scored as a drawer, and 'Points given' those that others "
    "scored by guessing its drawings. The shares are of all its drawings. 'Named uncovered' is how many of them its "
    "opponents' eyes name with all doors open."
)
HELD_OUT = (
    "A drawer can fool one classifier with marks that mean nothing to another, so these guessers have eyes that it "
    "never used. Other eyes also change how well they guess. The control is the field's own agent in the drawer's "
    "place, on the same deals, and each gain over it has its own 95% interval."
)


READABLE = {"styles": tables.styles, "drawers": tables.drawers, "held_out": tables.held_out, "seating": tables.seating}
READABLE |= {
    "ratings": tables.ratings,
    "rating_differences": tables.rating_differences,
    "rating_checks": tables.rating_checks,
}
RATED = ("ratings", "rating_differences", "rating_checks")


class BoardReporter(TaskReporter):
    files: Mapping[str, str] = {"games": GAMES, "decisions": DECISIONS, **Reporter.files}
    text_columns = (*Reporter.text_columns, "door", "record")
    csv_tables = ("matches",)
    latex_tables = ("matches", "styles")

    rows = "matches"
    score = curve_score = "win_rate"
    pooled_rows = "pooled"
    pooled_score = "mean"
    score_label = "Games won"
    conditions: Mapping[str, Sequence[str]] = {"matches": ["field", "players", "split"]}
    method = CONDITIONAL
    paired_method = f"Differences in win rate on the same deals. {CORRECTED}"
    pooled_method = POOLED

    def subject(self) -> str:
        return "The board game"

    def title(self) -> str:
        return "PIXO training" if self.is_training else "PIXO tournament"

    def caption(self) -> str:
        return f"One agent against {self.results['matches'][0]['players'] - 1} copies of the field."

    def leading(self, rows: Sequence[Row], key: str) -> Row:
        """A training's first match of its policy, or the hardest match of the best agent that is not privileged."""
        if self.is_training:
            return super().leading(rows, key)
        hardest = {row["agent"]: row for row in sorted(_honest(rows), key=lambda row: -row[key])}
        return max(hardest.values(), key=lambda row: row[key])

    def lead(self) -> str:
        results, rows = self.results, self.results["matches"]
        row = self.leading(rows, self.score)
        lead = (
            f"{label(results, row['agent'])} wins {interval(row)} of {row['games']:,} games against "
            f"{_rivals(row, label(results, row['field']))} on {row['split']}{self.yardstick(row)}."
            f"{self.warning(row, rows)}"
        )
        if self.is_training:
            return lead
        if len(_honest(rows)) > len({other["agent"] for other in _honest(rows)}) > 1:
            lead += " No agent does better in its hardest match."
        checks = [
            one for one in results.get("held_out", ()) if (one["agent"], one["control"]) == (row["agent"], row["field"])
        ]
        return " ".join([lead, *map(held_out_line, checks)])

    def yardstick(self, row: Row) -> str:
        return f"; chance level is {1 / row['players']:.1%}"

    def warning(self, row: Row, rows: Sequence[Row]) -> str:
        """What a summary of `row`, which is one of `rows`, must add if any game was truncated."""
        if row["truncated"]:
            return f" {row['truncated']:,} of its {row['games']:,} games were truncated, and count as not won."
        elsewhere = sum(other["truncated"] for other in rows)
        return f" In other matches, {elsewhere:,} games were truncated." if elsewhere else ""

    def tables(self) -> dict[str, list[Row]]:
        usual = super().tables()
        flat = {name: tables.flat_matches(usual[name]) for name in ("matches", "splits")}
        figures = ("agent", "field", *self.results["matches"][0]["style"])
        styles = [{key: value for key, value in row.items() if key.startswith(figures)} for row in flat["matches"]]
        return (
            usual
            | flat
            | {"styles": styles}
            | {name: self.results.get(name, []) for name in ("drawers", "held_out", *RATED)}
        )

    def cells(self, name: str) -> list[Cells]:
        return READABLE[name](self.results) if name in READABLE else super().cells(name)

    def score_cells(self, row: Row) -> Cells:
        return tables.match_cells(self.results, row)

    def gap_cells(self, row: Row) -> Cells:
        against = label(self.results, row["field"] or "each other")
        return {"Against": against, "Points (interval)": interval(row, "difference")}

    def shown(self) -> Sequence[str]:
        return ("splits", "matches", "held_out") if self.is_training else ("matches", "ratings", "held_out", "seating")

    def score_figures(self) -> Figures:
        from pixo_ai.tasks.board.views import drawer_plots, match_plots

        plots = [match_plots.win_rates, match_plots.win_matrix, match_plots.playing_styles]
        if self.results["differences"]:
            plots.append(match_plots.paired_differences)
        if "drawers" in self.results:
            plots.append(drawer_plots.drawers)
        return {plot.__name__: partial(plot, self.results) for plot in plots}

    def _drawn(self, name: str) -> list[Any]:
        return [self.score_figures()[name]()]

    def main_section(self) -> Section:
        is_grid = all(len({row[side] for row in self.results["matches"]}) > 2 for side in ("agent", "field"))
        return Section(
            "Win rates", self.method, self.cells("matches"), self._drawn("win_matrix" if is_grid else "win_rates")
        )

    def paired_figures(self) -> list[Any]:
        return self._drawn("paired_differences") if len(self.results["differences"]) <= MOST_DRAWN else []

    def further_sections(self) -> list[Section]:
        sections = []
        if "held_out" in self.results:
            sections.append(Section("Against guessers with other eyes", HELD_OUT, self.cells("held_out")))
        sections.append(Section("How each agent plays", STYLE, self.cells("styles"), self._drawn("playing_styles")))
        if "drawers" in self.results:
            sections.append(
                Section("How each agent's drawings fare", DRAWERS, self.cells("drawers"), self._drawn("drawers"))
            )
        rules = ", ".join(f"{name}={value}" for name, value in self.results["rules"].items())
        return [*sections, Section("How each was seated", rules, self.cells("seating"))]

    @classmethod
    def merge(cls, reporters: Sequence[Any]) -> Merged:
        merged = super().merge(reporters)
        merged.caveats += truncation(merged.results["pooled"])
        return merged

    def bounds(self, row: Row) -> Bounds:
        return 0.0, 1.0

    def pooled_row(self, rows: Sequence[Row], seeds: int | None = None) -> Row:
        """The seeds of one match, or of the mean of several, if there are fewer `seeds` than rows."""
        first = rows[0]
        seeds = seeds or len(rows)
        mean, low, high = self.pooled_estimate(rows, seeds)
        return {
            "agent": label(self.results, first["agent"]),
            "field": label(self.results, first["field"]) if seeds == len(rows) else ALL_FIELDS,
            **(
                {"opponents": " + ".join(first["opponents"]), "drawn": first["drawn"]}
                if "opponents" in first and seeds == len(rows)
                else {}
            ),
            "players": first["players"],
            "split": first["split"],
            "seeds": seeds,
            "games": sum(row["games"] for row in rows),
            "truncated": sum(row["truncated"] for row in rows),
            "privileged": any(row["privileged"] for row in rows),
            "mean": mean,
            "low": low if seeds > 1 else None,
            "high": high if seeds > 1 else None,
            "iqm": float(interquartile_mean(np.array([row["win_rate"] for row in rows]))),
        }

    def overall_rows(self, runs: Sequence[Sequence[Row]]) -> list[Row]:
        """One for each agent that met several fields."""
        agents = dict.fromkeys(row["agent"] for row in runs[0])
        own = [[row for rows in runs for row in rows if row["agent"] == agent] for agent in agents]
        return [self.pooled_row(rows, len(runs)) for rows in own if len(rows) > len(runs)]

    def pooled_cells(self, row: Row) -> Cells:
        return {
            "Agent": row["agent"],
            "Field": row["field"],
            "Seeds": str(row["seeds"]),
            "Mean wins (95% interval)": _pooled_rate(row),
            "Truncated": f"{row['truncated']:,}",
            "Split": row["split"],
        }

    def scale(self, row: Row) -> float:
        """So that chance level is 1 at any table."""
        return row["players"]

    def pooled_claim(self, row: Row) -> str:
        return f"{row['agent']} wins {_pooled_rate(row)} against {_rivals(row, row['field'])}"


def _honest(rows: Sequence[Row]) -> Sequence[Row]:
    return [row for row in rows if not row["privileged"]] or rows


def _rivals(row: Row, field: str) -> str:
    if row.get("drawn"):
        return "tables drawn from all the agents"
    if "opponents" in row:
        return field
    return f"{row['players'] - 1} \N{MULTIPLICATION SIGN} {field}"


def _pooled_rate(row: Row) -> str:
    return interval(row, "mean") if row["seeds"] > 1 else f"{row['mean']:.1%}"
