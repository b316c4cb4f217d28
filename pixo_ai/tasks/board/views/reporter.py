"""The report of a tournament, or of a training at the board."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from pixo_ai.harness.results import DECISIONS, TRANSCRIPTS, Row, interval, label
from pixo_ai.harness.statistics import Bounds, interquartile_mean
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.ranking import WINS, Standings, best_first
from pixo_ai.reports.reporter import Figures, Reporter
from pixo_ai.reports.task_reporter import CORRECTED, TaskReporter
from pixo_ai.tasks.board.tournament.results import GAMES, held_out_line, truncation
from pixo_ai.tasks.board.views import leads, tables

ALL_FIELDS = "all its fields"
MOST_DRAWN = 40  # differences in one figure
CONDITIONAL = (
    "One agent plays against the field, and takes each seat as often as any other. A truncated game "
    "counts as not won. Intervals take the deal as their unit. They are conditional on this deck and on each trained "
    "policy: they cover the luck of the cards and dice, not other drawings or other training seeds. "
    "Between decks as large as the embedded play_test, the win rates that we measured have a standard deviation of "
    "0.1 to 0.2 points, and between decks of one drawing a word, 0.6 to 0.9."
)
POOLED = (
    "The mean over the seeds of runs that are otherwise alike, with Student's 95% t interval. For all of an agent's "
    "fields, each run's matches are averaged first. The interval covers deals and trainings, and is conditional on the "
    "deck. With a single seed it covers the deals alone."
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

OVERALL = (
    "Each agent's mean win rate over the fixed fields, which all count alike. Where every agent met every other, it "
    "is given chance level against itself. Another choice of fields can give another order."
)
RATINGS = (
    "Luce's model, fitted to tables that were drawn from all the agents: an agent wins with its share of the ratings "
    "at its table, and their mean is 1. Intervals take the table as their unit. One number cannot say that an agent "
    "does well against some opponents and badly against others, so ratings hold for this company only."
)
UNCHECKED = " To see where they mislead, add some of the agents to the field, as in field=[mixed,greedy]."
CHECKS = (
    "These matches played no part in the fit. A small p says that the ratings predict a match wrongly; it counts the "
    "uncertainty of both figures, and is corrected for their number (Holm). A match is an upset if its own interval "
    "and the prediction lie on opposite sides of chance level."
)
HABITS = "From the table of decisions, in each agent's first field. Guessing rounds are left out."
OWN_TABLES = ("drawers", "held_out", "overall", "overall_differences", "ratings", "rating_differences", "rating_checks")
READABLE = {name: getattr(tables, name) for name in ("styles", "seating", *OWN_TABLES)}


class BoardReporter(TaskReporter):
    files: Mapping[str, str] = {"games": GAMES, "decisions": DECISIONS, "transcripts": TRANSCRIPTS, **Reporter.files}
    text_columns = (*Reporter.text_columns, "door")
    csv_tables = ("matches", "ratings")
    latex_tables = ("matches", "styles")

    rows = "matches"
    score = curve_score = "win_rate"
    pooled_rows = "pooled"
    pooled_score = "mean"
    score_label = "Games won"
    ranked_within = ("field", "players")
    method = CONDITIONAL
    paired_method = f"Differences in win rate on the same deals. {CORRECTED}"
    pooled_method = POOLED

    def subject(self) -> str:
        return "The board game"

    def title(self) -> str:
        return "PIXO training" if self.is_training else "PIXO tournament"

    def caption(self) -> str:
        first = self.results["matches"][0]
        if any("opponents" in row for row in self.results["matches"]):
            return f"The board game, with {first['players']} players."
        return f"One agent against {first['players'] - 1} copies of the field."

    def caveats(self) -> list[str]:
        return list(dict.fromkeys([*super().caveats(), *truncation(self.results["matches"])]))

    def standings(self) -> Standings:
        fields = dict.fromkeys(row["field"] for row in self.results["matches"])
        rated = [row["agent"] for row in self.results.get("ratings", ())]
        terms = [self.results.get("rules"), sorted(fields), sorted(rated), self.hashes_of("data", *fields)]
        return leads.standings_of(self.results, str(terms))

    def ranked(self) -> Row:
        results = super().ranked()
        if len({row["field"] for row in results["matches"]}) == len(results["matches"]):  # no field has a ranking
            results["matches"] = best_first(results["matches"], self.score)
        places = {(row["agent"], row["field"]): place for place, row in enumerate(results["matches"])}
        drawers = sorted(results.get("drawers", ()), key=lambda row: places[row["agent"], row["field"]])
        return results | {"drawers": drawers}

    def lead(self) -> str:
        standings = self.standings()
        leader = self.leader(standings)
        own = self.rows_of(leader)
        checks = [one for one in self.results.get("held_out", ()) if one["agent"] == own[0]["agent"]]
        sentences = [
            *leads.summary(self.results, standings, leader, own, self.is_training),
            self.warning(leader, [self]),
            *map(held_out_line, () if self.is_training else checks[:1]),
        ]
        return " ".join(filter(None, sentences))

    def warning(self, leader: str, runs: Sequence[TaskReporter]) -> str:
        """What a summary must add if any game was truncated."""
        own = [row for run in runs for row in run.rows_of(leader)]
        if truncated := sum(row["truncated"] for row in own):
            return (
                f"{truncated:,} of its {sum(row['games'] for row in own):,} games were truncated, and count as not won."
            )
        elsewhere = sum(row["truncated"] for run in runs for row in run.results["matches"])
        return f"In other matches, {elsewhere:,} games were truncated." if elsewhere else ""

    def tables(self) -> dict[str, list[Row]]:
        usual = super().tables()
        flat = {name: tables.flat_matches(usual[name]) for name in ("matches", "splits")}
        figures = ("agent", "field", *self.results["matches"][0]["style"])
        styles = [{key: value for key, value in row.items() if key.startswith(figures)} for row in flat["matches"]]
        return usual | flat | {"styles": styles} | {name: self.results.get(name, []) for name in OWN_TABLES}

    def cells(self, name: str) -> list[Cells]:
        if name in READABLE:
            return READABLE[name](self.ranked())
        cells = super().cells(name)
        if name == "matches" and self.is_training:
            gains = (WINS.gap(tables.over_chance(row)) for row in self.ranked()[name])
            return [row | {"Over chance level": gain} for row, gain in zip(cells, gains, strict=True)]
        return cells

    def score_cells(self, row: Row) -> Cells:
        return tables.match_cells(self.results, row)

    def gap_cells(self, row: Row) -> Cells:
        against = label(self.results, row["field"] or "each other")
        return {"Against": against, "Points (interval)": interval(row, "difference")}

    def shown(self) -> Sequence[str]:
        ranked = ("matches", "overall", "ratings", "held_out")
        return ("splits", *ranked) if self.is_training else (*ranked, "seating")

    def score_figures(self) -> Figures:
        from pixo_ai.tasks.board.views import drawer_plots, match_plots

        results, ranked = self.results, self.ranked()
        places = {agent: place for place, agent in enumerate(self.standings().ranked)}
        by_standing = sorted(results["matches"], key=lambda row: places.get(row["agent"], -1))
        figures: Figures = {
            "win_rates": partial(match_plots.win_rates, ranked),
            "win_matrix": partial(match_plots.win_matrix, results | {"matches": by_standing}),
            "playing_styles": partial(match_plots.playing_styles, results),
        }
        if results["differences"]:
            figures["paired_differences"] = partial(match_plots.paired_differences, ranked)
        for plot in (drawer_plots.drawers, match_plots.ratings, match_plots.rating_checks):
            if results.get(plot.__name__):
                figures[plot.__name__] = partial(plot, results)
        if (self.run.folder / DECISIONS).exists():
            figures["habits"] = partial(self._habits, "guess", "Guesses, and does not pass")
        return figures

    def _habits(self, phase: str, what: str) -> Any:
        from pixo_ai.tasks.board.views.guess_plots import habits

        decisions = self.decisions
        rows = decisions[
            (decisions["phase"] == phase)
            & (decisions["field"] == decisions.groupby("agent")["field"].transform("first"))
        ]
        return habits({label(self.results, agent): own for agent, own in rows.groupby("agent", sort=False)}, what)

    @cached_property
    def decisions(self) -> Any:
        return self.read("decisions")

    def sections(self) -> list[Section]:
        """What ranks the agents comes first."""
        sections = []
        if "ratings" in self.results:
            method = RATINGS if self.results["rating_checks"] else RATINGS + UNCHECKED
            sections.append(Section("Ratings", method, self.cells("ratings"), self._drawn("ratings")))
            sections.append(Section("Differences in rating", CORRECTED, self.cells("rating_differences")))
        if self.results.get("rating_checks"):
            checks = self.cells("rating_checks")
            sections.append(Section("Where the ratings mislead", CHECKS, checks, self._drawn("rating_checks")))
        if self.results.get("overall_differences"):
            sections.append(Section("Over all the fields", OVERALL, self.cells("overall")))
            sections.append(
                Section("Differences over all the fields", self.paired_method, self.cells("overall_differences"))
            )
        return sections + super().sections()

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
        if "habits" in self.score_figures():
            drawn = [*self._drawn("habits"), self._habits("door", "Closes a door")]
            sections.append(Section("Habits", HABITS, figures=drawn))
        if "drawers" in self.results:
            sections.append(
                Section("How each agent's drawings fare", DRAWERS, self.cells("drawers"), self._drawn("drawers"))
            )
        rules = ", ".join(f"{name}={value}" for name, value in self.results["rules"].items())
        return [*sections, Section("How each was seated", rules, self.cells("seating"))]

    def bounds(self, row: Row) -> Bounds:
        return 0.0, 1.0

    def pooled_row(self, rows: Sequence[Row], means: Sequence[Row] = ()) -> Row:
        """The seeds of one match, or of several matches, if each seed's mean over them is given."""
        first = rows[0]
        seeds = len(means or rows)
        mean, low, high = self.pooled_estimate(means or rows)
        return {
            "agent": label(self.results, first["agent"]),
            "field": label(self.results, first["field"]) if seeds == len(rows) else ALL_FIELDS,
            "players": first["players"],
            "split": first["split"],
            "seeds": seeds,
            "games": sum(row["games"] for row in rows),
            "truncated": sum(row["truncated"] for row in rows),
            "privileged": any(row["privileged"] for row in rows),
            "mean": mean,
            "low": low,
            "high": high,
            "iqm": float(interquartile_mean(np.array([row["win_rate"] for row in rows]))),
        }

    def overall_rows(self, runs: Sequence[Row]) -> list[Row]:
        """One for each agent that met several fixed fields. A run's matches are averaged first."""
        pooled = []
        for means in zip(*map(leads.overall_of, runs), strict=True):
            own = [row for run in runs for row in leads.fixed(run) if row["agent"] == means[0]["agent"]]
            pooled.append(self.pooled_row(own, means))
        return pooled

    def pooled_cells(self, row: Row) -> Cells:
        return {
            "Agent": row["agent"],
            "Field": row["field"],
            "Seeds": str(row["seeds"]),
            "Mean wins (95% interval)": interval(row, "mean"),
            "Truncated": f"{row['truncated']:,}",
            "Split": row["split"],
        }
