"""What a tournament found, as the plain rows that `results.json`, the reports and the notebooks share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import special

from pixo_ai.core.intervals import holm, paired_differences
from pixo_ai.core.tables import write_csv
from pixo_ai.drawings.doors import DOORS
from pixo_ai.harness.language.transcripts import Talk
from pixo_ai.harness.results import (
    COMPARISON,
    RECORDS,
    Comparison,
    Row,
    Sample,
    difference_columns,
    in_file_name,
    interval,
    label,
    two_decimals,
)
from pixo_ai.harness.statistics import variance_saved, win_rate
from pixo_ai.tasks.board.agents.protocol import BOARD
from pixo_ai.tasks.board.game.record import write_record
from pixo_ai.tasks.board.game.rules import DRAWER_POINTS, ROUND_POINTS, Rules
from pixo_ai.tasks.board.table.tally import BY_DOORS_CLOSED
from pixo_ai.tasks.board.tournament.decisions import decision_rows
from pixo_ai.tasks.board.tournament.fields import MIXED
from pixo_ai.tasks.board.tournament.matches import Outcomes
from pixo_ai.tasks.board.tournament.ratings import Ratings

GAMES = "games.csv"
CHECKED = ("agent", "field", "win_rate", "low", "high")
TRUNCATED = "some games were truncated at max_turns. They count as not won, which lowers those matches' win rates."


def style_of(tallies: np.ndarray) -> Row:
    """How an agent plays, from its tallies of some games: means for a game, and lists by the number of doors closed."""
    games = tallies.size
    guesses, right, passes = (tallies[name].reshape(games, -1).sum(0) for name in BY_DOORS_CLOSED)
    return {
        "guesses": (guesses / games).tolist(),
        "passes": (passes / games).tolist(),
        "accuracy": [float(hits / count) if count else None for hits, count in zip(right, guesses, strict=True)],
        "closes_before_guessing": float(tallies["guesses_after_closing"].sum() / max(guesses.sum(), 1)),
        "points_to_drawers": float(tallies["drawer_points"].mean()),
        "own_opens": float(tallies["own_opens"].mean()),
    }


def drawer_of(tallies: np.ndarray) -> Row:
    """How an agent's drawings fared, from its tallies `[row, seat]`. Points are means for a game.

    `named` is the share that its opponents' eyes name with all doors open. `guessed` has, for 0 to 4 open doors, the
    share of all its drawings that were guessed then.
    """
    fills = max(int(tallies["fills"].sum()), 1)
    opponents = tallies.shape[1] - 1
    games = max(int(np.count_nonzero(tallies["fills"])), 1)  # a migrated piece has no counts of fills
    by_closed = tallies["guessed"].reshape(tallies.size, -1).sum(0)
    return {
        "drawings": float(fills / games),
        "points": float(DRAWER_POINTS * by_closed[1:].sum() / games),
        "points_given": float(by_closed @ [ROUND_POINTS, *range(1, DOORS + 1)] / games),
        "guessed": (by_closed[::-1] / fills).tolist(),
        "named": float(tallies["fills_named"].sum() / (fills * opponents)),
    }


@dataclass
class Match:
    """One agent against a field.

    Attributes:
        agent: Its name.
        field: The name of its opponents.
        split: Of the drawings.
        outcomes: Of every game.
        names: Of all who played.
        lineups: `[row, place]` numbers of those, clockwise from the agent.
        numbers: If `field=mixed` drew its tables, `[row, seat]` numbers of its games among all of those.
    """

    agent: str
    field: str
    split: str
    outcomes: Outcomes
    names: list[str]
    lineups: np.ndarray
    numbers: np.ndarray | None = None

    @property
    def is_drawn(self) -> bool:
        return self.numbers is not None

    @property
    def opponents(self) -> list[str]:
        """One for each other seat, or all who could be drawn."""
        if self.is_drawn:
            return [name for name in self.names if name != self.agent]
        return [self.names[number] for number in np.sort(self.lineups[0, 1:])]

    @property
    def is_against_copies(self) -> bool:
        return not self.is_drawn and len(self.names) == 2

    def row(self) -> Row:
        """Its figures, as one entry of `Tournament.results()["matches"]`."""
        won, by_deal = self.outcomes.won, self.outcomes.won_by_deal
        rate, low, high = win_rate(won if self.is_drawn else by_deal)  # the games of a drawn table share its luck
        return {
            "agent": self.agent,
            "field": self.field,
            **({} if self.is_against_copies else {"opponents": self.opponents, "drawn": self.is_drawn}),
            "players": won.shape[1],
            "split": self.split,
            "games": won.size,
            "deals": len(by_deal),
            "truncated": int(self.outcomes.truncated.sum()),
            "win_rate": rate,
            "low": low,
            "high": high,
            "variance_saved": variance_saved(won) if self.outcomes.is_duplicate else None,
            "wins_by_seat": won.mean(0).tolist(),
            "turns": float(self.outcomes.turns.mean()),
            "style": style_of(self.outcomes.tallies),
        }


class HeldOutMatches(NamedTuple):
    """A drawer against guessers with other `eyes`, and as the control, its field's own agent in its place."""

    eyes: str
    drawer: Match
    control: Match

    def row(self) -> Row:
        """Its figures, as one entry of `Tournament.results()["held_out"]`."""
        won, control = self.drawer.outcomes.won_by_deal, self.control.outcomes.won_by_deal
        ((gain, _),) = paired_differences([(won, control)])
        return {
            "agent": self.drawer.agent,
            "field": self.drawer.field,
            "eyes": self.eyes,
            "games": won.size,
            **dict(zip(("win_rate", "low", "high"), win_rate(won), strict=True)),
            "named": drawer_of(self.drawer.outcomes.tallies)["named"],
            "control": self.control.agent,
            "control_win_rate": float(control.mean()),
            "control_named": drawer_of(self.control.outcomes.tallies)["named"],
            **dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True)),
        }


@dataclass
class MixedTables:
    """The tables of `field=mixed`, as `play_tables` took and played them, and the ratings that they give."""

    names: list[str]
    lineups: np.ndarray
    outcomes: Outcomes

    @cached_property
    def fit(self) -> Ratings:
        return Ratings(self.lineups, self.outcomes.winning_places, len(self.names))

    def ratings(self) -> list[Row]:
        """From the best to the worst."""
        games = (self.fit.seats > 0).sum(0) * self.lineups.shape[1]
        by_agent = zip(self.names, self.fit.estimates(), games, self.fit.wins.sum(0), strict=True)
        rows = [
            {"agent": name, "rating": rating, "low": low, "high": high, "games": int(played), "wins": int(wins)}
            for name, (rating, low, high), played, wins in by_agent
        ]
        return sorted(rows, key=lambda row: -row["rating"])

    def differences(self) -> list[Row]:
        return [
            {"agent": self.names[first], "other": self.names[second], **difference_columns(*found)}
            for (first, second), found in self.fit.differences().items()
        ]

    def checks(self, matches: Sequence[Match]) -> list[Row]:
        """What the ratings predict for each fixed match of rated agents, which the fit has not seen."""
        rows = []
        for match in matches:
            if match.is_drawn or not set(match.names) <= set(self.names) or set(match.names) == {match.agent}:
                continue
            opponents = list(map(self.names.index, match.opponents))
            predicted, variance = self.fit.predicted(self.names.index(match.agent), opponents)
            won = match.outcomes.won_by_deal.mean(1)
            variance += max(won.var(), predicted * (1 - predicted) / match.outcomes.won_by_deal.shape[1]) / len(won)
            row = {key: value for key, value in match.row().items() if key in CHECKED}
            p_value = 2 * special.ndtr(-abs(won.mean() - predicted) / np.sqrt(variance))
            chance = 1 / self.lineups.shape[1]
            is_upset = row["high"] < chance < predicted or predicted < chance < row["low"]
            rows.append(row | {"predicted": predicted, "upset": is_upset, "p_value": float(p_value)})
        corrected = holm([row["p_value"] for row in rows])
        return [row | {"p_value": p_value} for row, p_value in zip(rows, corrected, strict=True)]


@dataclass(repr=False)
class Tournament(Comparison):
    """What `compare` returns: matches that were all played on the same deals. Print it for their win rates.

    Attributes:
        matches: Each agent's match against each field, with the outcome of every game.
        rules: The rules that they were played under.
        agents: For each name, how it was seated, and whether it is privileged.
        caveats: What a reader must know about these agents and drawings.
        hashes: Of the drawings, eyes, deck and agents that were in play.
        held_out: The matches of agents with a hand or drafts, played again with guessers whose eyes they never used.
        mixed: The tables that `field=mixed` drew.
        words: The vocabulary in play.
    """

    matches: list[Match]
    rules: Rules
    agents: dict[str, Row]
    caveats: list[str]
    hashes: dict[str, str]
    held_out: list[HeldOutMatches] = field(default_factory=list)
    mixed: MixedTables | None = None
    words: Sequence[str] = ()

    def ratings(self) -> list[Row]:
        """With `field=mixed`, each agent's rating in Luce's model, from the best to the worst.

        Returns:
            A row for each `agent`, with its `rating`, a 95% interval from `low` to `high`, and its `games` and `wins`.
            An agent wins with its share of the ratings at its table, and their mean is 1.
        """
        rows = self.mixed.ratings() if self.mixed else []
        return [row | {"privileged": self.agents[row["agent"]]["privileged"]} for row in rows]

    def differences(self) -> list[Row]:
        """Differences in win rate, paired by deal: of each two agents against one field, and against each other.

        Returns:
            A row for each pair, with `agent`, `other`, `field` (None if they played each other), and the
            `difference` of the first over the second. The intervals from `low` to `high` hold all together at 95%,
            and each `p_value` is corrected for the number of pairs.
        """
        pairs = [
            (first, second)
            for first, second in combinations([match for match in self.matches if not match.is_drawn], 2)
            if first.field == second.field or (first.agent, first.field) == (second.field, second.agent)
        ]
        wins = [(first.outcomes.won_by_deal, second.outcomes.won_by_deal) for first, second in pairs]
        found = paired_differences(wins)
        return [
            {
                "agent": first.agent,
                "other": second.agent,
                "field": first.field if first.field == second.field else None,
                **difference_columns(estimate, p_value),
            }
            for (first, second), (estimate, p_value) in zip(pairs, found, strict=True)
        ]

    def _overall(self) -> Row:
        """Where agents met several fixed fields: each one's mean over them, and the paired differences of those.

        With no field every agent meets every other, and against itself it is given chance level, so that all have
        the same fields.
        """
        won = {(one.agent, one.field): one.outcomes.won_by_deal for one in self.matches if not one.is_drawn}
        agents, fields = (list(dict.fromkeys(names)) for names in zip(*won, strict=True)) if won else ([], [])
        if len(won) == len(agents):
            return {}
        chance = np.full(next(iter(won.values())).shape, 1 / self.rules.players)
        means = {agent: np.mean([won.get((agent, one), chance) for one in fields], 0) for agent in agents}
        pairs = list(combinations(agents, 2))
        found = paired_differences([(means[agent], means[other]) for agent, other in pairs])
        return {
            "overall": [
                {
                    "agent": agent,
                    "fields": len(fields),
                    **dict(zip(("win_rate", "low", "high"), win_rate(mean), strict=True)),
                }
                for agent, mean in means.items()
            ],
            "overall_differences": [
                {"agent": agent, "other": other, **difference_columns(*difference)}
                for (agent, other), difference in zip(pairs, found, strict=True)
            ],
        }

    def results(self) -> Row:
        """All the figures, as `results.json` holds them and as the plots take them.

        Returns:
            A dict of its `kind` and `task`, `matches`, `differences`, `rules`, `agents` and `caveats`. Each match has
            its `agent`, `field`, `players`, `split`, `games` and `deals`; how many games were `truncated`; its
            `win_rate`, with a 95% interval from `low` to `high`; and `wins_by_seat`, `turns`, `variance_saved`,
            `style` and `privileged`. `drawers` says how each agent's drawings fared in each match. With a hand or
            drafts, `held_out` has its figures against guessers with other eyes. With `field=mixed` there are
            `ratings`, `rating_differences`, and `rating_checks`, which sets any other match beside its prediction.
            With several fields, `overall` has each agent's mean over them, and `overall_differences` their gaps.

        Example:
            >>> pixo_ai.compare("tactician", field="greedy").results()["matches"][0]["win_rate"]
        """
        rows = self.scores()
        about = {"rules": self.rules.settings(), "agents": self.agents, "caveats": self.caveats + truncation(rows)}
        drawers = [{"agent": one.agent, "field": one.field, **drawer_of(one.outcomes.tallies)} for one in self.matches]
        held_out = {"held_out": [check.row() for check in self.held_out]} if self.held_out else {}
        figures = {
            "matches": rows,
            "differences": self.differences(),
            "drawers": drawers,
            **held_out,
            **self._overall(),
        }
        if self.mixed:
            figures["ratings"] = self.ratings()
            figures["rating_differences"] = self.mixed.differences()
            figures["rating_checks"] = self.mixed.checks(self.matches)
        return self.with_calls({"kind": COMPARISON, "task": BOARD, **figures, **about})

    def scores(self) -> list[Row]:
        return [match.row() | {"privileged": self.privileged(match)} for match in self.matches]

    def sample(self, agent: str) -> Sample:
        own = [match.outcomes for match in self.matches if match.agent == agent]
        won = np.concatenate([outcomes.won.ravel() for outcomes in own])
        deals = np.concatenate([outcomes.seeds.repeat(outcomes.won.size // outcomes.seeds.size) for outcomes in own])
        players = float(self.rules.players)
        return Sample(won * players, deals, (0.0, players), "win rate times the number of players", 1.0)

    def _played(self) -> Iterator[tuple[Outcomes, list[str], str, list[str]]]:
        """For each fixed match and for the drawn tables: the games, who played, the field, and the records' files."""

        def files(stem: str, outcomes: Outcomes) -> list[str]:
            return [f"{stem}-{game}.jsonl" for game in range(len(outcomes.records))]

        for number, match in enumerate(self.matches):
            names = "-".join(map(in_file_name, (match.agent, match.field)))
            yield match.outcomes, match.names, match.field, files(f"{number}-{names}", match.outcomes)
        if self.mixed:
            yield self.mixed.outcomes, self.mixed.names, MIXED, files(MIXED, self.mixed.outcomes)

    def decision_rows(self) -> Iterator[Row]:
        for outcomes, names, field_name, files in self._played():
            yield from decision_rows(outcomes.notes, names, field_name, self.words, files)

    def talks(self) -> Iterator[Talk]:
        for outcomes, names, field_name, files in self._played():
            yield Talk({"agent": "" if field_name == MIXED else names[0], "field": field_name}, outcomes.said, files)
        again = (match for check in self.held_out for match in (check.drawer, check.control))
        for match in {(match.agent, match.field): match for match in again}.values():
            yield Talk({"agent": match.agent, "field": match.field}, match.outcomes.said)

    def write(self, folder: Path) -> None:
        super().write(folder)
        write_csv(folder / GAMES, self.games())
        for outcomes, _, _, files in self._played():
            for name, record in zip(files, outcomes.records, strict=True):
                write_record(folder / RECORDS / name, record)

    def privileged(self, match: Match) -> list[str]:
        """The names of those in a match who were shown the hidden state.

        Args:
            match: One of `matches`.
        """
        return [name for name in dict.fromkeys((match.agent, *match.opponents)) if self.agents[name]["privileged"]]

    def games(self) -> Iterator[Row]:
        """Every game, as `games.csv` holds it.

        Yields:
            The `agent` and `field`; the number of the `deal` and its `seed`; the agent's `seat`; the `winner`'s seat,
            or None; 1 or 0 for `won` and `truncated`; the `turns` played; who was `privileged`; and the
            number of the `game`. Where the `opponents` differ, they are listed clockwise from the agent. A drawn
            table's game is there for each of its agents.
        """
        for match in self.matches:
            outcomes = match.outcomes
            privileged = " ".join(self.privileged(match))
            for game, ((row, seat), winner) in enumerate(np.ndenumerate(outcomes.winner)):
                deal = row if outcomes.is_duplicate else game
                clockwise = () if match.is_against_copies else match.lineups[row, 1:]
                yield {
                    "agent": match.agent,
                    "field": match.field,
                    "deal": deal,
                    "seed": int(outcomes.seeds.flat[deal]),
                    "seat": seat,
                    "winner": None if winner < 0 else int(winner),
                    "won": int(winner == seat),
                    "truncated": int(winner < 0),
                    "turns": int(outcomes.turns[row, seat]),
                    "privileged": privileged,
                    "game": game if match.numbers is None else int(match.numbers[row, seat]),
                    **({"opponents": " + ".join(match.names[one] for one in clockwise)} if len(clockwise) else {}),
                }

    def __repr__(self) -> str:
        results = self.results()
        lines = []
        for row in results["matches"]:
            line = f"{label(results, row['agent'])} against {label(results, row['field'])}: {interval(row)}"
            if row["truncated"]:
                line += f", with {row['truncated']:,} of {row['games']:,} games truncated"
            lines.append(line)
        lines += [f"{label(results, row['agent'])} is rated {two_decimals(row, 'rating')}" for row in self.ratings()]
        return "\n".join(lines + [held_out_line(row) for row in results.get("held_out", ())])


def held_out_line(row: Row) -> str:
    return (
        f"{row['agent']} against {row['field']}, whose eyes it never used: {interval(row)}, where {row['control']} "
        f"wins {row['control_win_rate']:.1%}. Those eyes name {row['named']:.0%} of its drawings."
    )


def truncation(rows: Sequence[Row]) -> list[str]:
    """The caveat of some matches, if any game of theirs was truncated."""
    return [TRUNCATED] if any(row["truncated"] for row in rows) else []
