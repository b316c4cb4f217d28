"""The comparison of a task that brings none of its own: all agents play the same episodes, and are judged by return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import IllegalActionError, PixoError, check_integer
from pixo_ai.core.tables import write_csv
from pixo_ai.drawings.splits import ALL, SPLITS
from pixo_ai.harness.agents import AgentError, RandomAgent, Slices
from pixo_ai.harness.casting import Casting, actions_of
from pixo_ai.harness.entrants import Entrant
from pixo_ai.harness.evaluator import MAX_GAMES, REHEARSED, Entry, Evaluation, Introduction, Piece, joined
from pixo_ai.harness.isolation import Isolation
from pixo_ai.harness.language.transcripts import Logbook, Said, Talk
from pixo_ai.harness.notes import EpisodeNotes, Notes, joined_notes, rows_of
from pixo_ai.harness.players import Player
from pixo_ai.harness.results import (
    COMPARISON,
    EPISODES,
    Comparison,
    Row,
    Sample,
    difference_columns,
    label,
    return_interval,
)
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.harness.statistics import mean_return, return_differences
from pixo_ai.harness.stepper import Stepper
from pixo_ai.harness.task import Task, briefing_of

MAX_STEPS = 100_000
OUR_COLUMNS = (
    *("agent", "seed", "return", "steps", "truncated", "privileged", "split", "episodes", "mean_return", "low", "high"),
    *("run", "group", "task", "seeds"),
)


class Played(NamedTuple):
    """Arrays with an entry for each episode, and any notes and transcripts of their decisions."""

    columns: dict[str, np.ndarray]
    notes: Notes
    said: list[Said]

    @property
    def scores(self) -> np.ndarray:
        return self.columns["return"]


def split_seeds(split: str, seed: int, count: int) -> np.ndarray:
    """Each split has its own, so that a choice on one says nothing of another's luck."""
    return random_numbers(deal_seeds(seed, count), Purpose.NEXT_GAME, 3 + [*SPLITS, ALL].index(split))


def play_out(player: Player, agent: Any, stepper: Stepper, slices: Slices, notes: EpisodeNotes | None = None) -> Played:
    """Let a prepared agent play the episodes that have been started, to their ends."""
    logbook = Logbook(notes.first, notes.recorded) if notes else Logbook()
    started = np.flatnonzero(~stepper.is_over)
    actions = np.zeros(len(stepper.rows), np.int64)
    returns = np.zeros(len(stepper.rows))
    is_truncated = np.zeros(len(stepper.rows), np.bool_)
    for _ in range(MAX_STEPS):
        rows = np.flatnonzero(~stepper.is_over)
        if not len(rows):
            columns = {"return": returns, "steps": stepper.steps, "truncated": is_truncated, "action": actions}
            columns = {name: column[started] for name, column in columns.items()}
            return Played(columns, notes.columns() if notes else {}, logbook.said)
        decisions = stepper.decisions(rows, slices, player.privileged)
        actions[rows] = actions_of(player.name, agent, decisions)
        for place, transcript in decisions.transcripts.items():
            turn = stepper.steps[rows[place]] + 1
            logbook.add(player.name, transcript, rows[place], seat=0, turn=turn, line=turn + 1)
        if notes:
            notes.before(rows, stepper.steps, actions)
        try:
            rewards, terminated, truncated, _ = stepper.step(actions)
        except IllegalActionError as error:
            raise AgentError(
                f"the agent {player.name} broke a rule: {error} Choose among the actions that decisions.mask allows."
            ) from None
        if notes:
            notes.after(rewards)
        returns += rewards
        is_truncated |= truncated & ~terminated
    raise PixoError(f"an episode of {player.name} has not ended after {MAX_STEPS:,} steps. Let the task truncate it.")


def play_seeds(
    player: Player, task: Task, stepper: Stepper, seeds: np.ndarray, casting: Casting, notes: EpisodeNotes | None = None
) -> Played:
    """One batch, in the stepper's first rows."""
    rows = stepper.rows[: len(seeds)]
    stepper.start(rows, seeds)
    agent = casting.agent_for(player, briefing_of(task, stepper.episodes))
    columns, noted, said = play_out(player, agent, stepper, task.slices, notes)
    del columns["action"]
    for name, values in stepper.episodes.measures(rows).items():
        if name in OUR_COLUMNS or np.shape(values) != rows.shape:
            raise PixoError(f"the measure {name} needs a number for each episode, and a name that results lack.")
        columns[name] = np.array(values, np.float64)
    if unusable := [name for name, values in columns.items() if not np.isfinite(values).all()]:
        raise PixoError(f"the {unusable[0]} of an episode of {task.name} is NaN or infinite. Mend the task.")
    return Played(columns | {"seed": seeds}, noted, said)


@dataclass
class ReturnsEntry(Entry):
    task: Task
    entrant: Entrant
    batch: int
    noted: int

    def start(self) -> None:
        self.player = self.entrant.load()
        self.stepper = Stepper(self.task.episodes(self.batch))
        self.isolation = Isolation([self.player], self.batch)

    def play(self, deal: tuple[int, np.ndarray]) -> Piece:
        first, seeds = deal

        def play_rows(rows: slice) -> Played:
            notes = EpisodeNotes(first + rows.start, self.noted)
            return play_seeds(self.player, self.task, self.stepper, seeds[rows], self.isolation, notes)

        parts = self.isolation.play(play_rows, len(seeds))
        columns = joined([part.columns for part in parts])
        said = [one for part in parts for one in part.said]
        return Piece(columns, notes=joined_notes(part.notes for part in parts), said=said)

    def expected_calls(self, deals: Sequence[tuple[int, np.ndarray]]) -> dict[str, float]:
        if not self.player.costly:
            return {}
        stand_in = Player(self.player.name, RandomAgent())
        rehearsal = play_seeds(stand_in, self.task, self.stepper, deals[0][1][:REHEARSED], Casting())
        return {self.player.name: rehearsal.columns["steps"].mean() * sum(len(seeds) for _, seeds in deals)}


class ReturnsEvaluation(Evaluation):
    def introduce(self) -> Introduction:
        check_integer("games", self.schedule.games, 2, MAX_GAMES)
        introduction = Introduction()
        for entrant in self.entrants:
            player = entrant.load()
            introduction.seated[player.name] = {"privileged": player.privileged}
            introduction.hashes |= player.hashes()
            introduction.meet(player)
            introduction.note(*player.caveats(self.task.split))
        return introduction

    def entries(self) -> list[tuple[Entry, Sequence[Any]]]:
        seeds = split_seeds(self.task.split, self.schedule.seed, self.schedule.games or 0)
        batch = min(check_integer(f"the batch of {self.task.name}", self.task.batch, 1), len(seeds))
        deals = [(start, seeds[start : start + batch]) for start in range(0, len(seeds), batch)]
        return [
            (ReturnsEntry(self.task, self.sent(entrant), batch, self.schedule.decisions), deals)
            for entrant in self.entrants
        ]

    def conclude(self, played: list[list[Piece]]) -> "Returns":
        outcomes = {
            entrant.name: joined([piece.arrays for piece in pieces])
            for entrant, pieces in zip(self.entrants, played, strict=True)
        }
        for name, columns in outcomes.items():
            self._check_range(name, columns["return"])
        notes = [joined_notes(piece.notes for piece in pieces) for pieces in played]
        said = [[one for piece in pieces for one in piece.said] for pieces in played]
        return Returns(self.task, outcomes, self.introduction.seated, self.introduction.caveats, notes, said)

    def _check_range(self, name: str, returns: np.ndarray) -> None:
        if self.task.return_range:
            least, most = self.task.return_range
            slack = 1e-4 * (most - least)  # rewards are float32
            if not (least < most and least - slack <= returns.min() and returns.max() <= most + slack):
                raise PixoError(
                    f"{name} returned from {returns.min():g} to {returns.max():g}, but the return_range of "
                    f"{self.task.name} is {least:g} to {most:g}. Widen that, or its intervals would be wrong."
                )
        elif not np.ptp(returns):
            self.introduction.note(
                f"every episode of {name} returned the same, so its interval has no width, and misses any rare "
                "outcome. Give the task a return_range."
            )


@dataclass(repr=False)
class Returns(Comparison):
    """What `compare` returns for a task of your own. Print it for the agents' mean returns.

    Attributes:
        task: What was played.
        outcomes: For each agent, its episodes' `seed`, `return`, `steps`, `truncated` and measures, as arrays.
        agents: For each name, whether it is privileged.
        caveats: What a reader must know about these figures.
        notes: Of each agent's decisions.
        said: Each agent's transcripts.
    """

    task: Task
    outcomes: dict[str, dict[str, np.ndarray]]
    agents: dict[str, Row]
    caveats: list[str]
    notes: list[Notes]
    said: list[list[Said]] = field(default_factory=list)

    def talks(self) -> Iterator[Talk]:
        return (Talk({}, said) for said in self.said)

    def _measures(self) -> list[str]:
        return sorted(name for name in next(iter(self.outcomes.values())) if name not in OUR_COLUMNS)

    def scores(self) -> list[Row]:
        rows = []
        for agent, columns in self.outcomes.items():
            mean, low, high = mean_return(columns["return"], self.task.return_range)
            row = {"agent": agent, "split": self.task.split, "episodes": len(columns["return"])}
            row |= {"mean_return": mean, "low": low, "high": high}
            row |= {name: float(columns[name].mean()) for name in ("steps", "truncated", *self._measures())}
            rows.append(row | self.agents[agent])
        return rows

    def differences(self) -> list[Row]:
        """Differences in return, paired by episode, of each two agents. All intervals hold together at 95%."""
        pairs = list(combinations(self.outcomes, 2))
        returns = {agent: columns["return"] for agent, columns in self.outcomes.items()}
        found = return_differences([(returns[agent], returns[other], self.task.return_range) for agent, other in pairs])
        return [
            {"agent": agent, "other": other} | difference_columns(*difference)
            for (agent, other), difference in zip(pairs, found, strict=True)
        ]

    def results(self) -> Row:
        """All the figures, as `results.json` holds them: `returns`, `differences`, `agents` and `caveats`."""
        results = {
            "kind": COMPARISON,
            "task": self.task.name,
            "version": self.task.version,
            "return_range": self.task.return_range and list(map(float, self.task.return_range)),
            "measures": self._measures(),
            "returns": self.scores(),
            "differences": self.differences(),
            "agents": self.agents,
            "caveats": self.caveats,
        }
        return self.with_calls(results)

    def episodes(self) -> Iterator[Row]:
        """Every episode, as `episodes.csv` holds it."""
        names = ("seed", "return", "steps", "truncated", *self._measures())
        for agent, columns in self.outcomes.items():
            shown = columns | {"return": columns["return"].round(9), "truncated": columns["truncated"].astype(int)}
            for values in zip(*(shown[name].tolist() for name in names), strict=True):
                row = dict(zip(names, values, strict=True))
                yield {"agent": agent, **row, "privileged": int(self.agents[agent]["privileged"])}

    def sample(self, agent: str) -> Sample:
        return Sample(self.outcomes[agent]["return"], self.outcomes[agent]["seed"], self.task.return_range)

    def decision_rows(self) -> Iterator[Row]:
        for (agent, columns), notes in zip(self.outcomes.items(), self.notes, strict=True):
            if notes:
                game = notes["game"]
                table = {"game": game, "seed": columns["seed"][game], "turn": notes["turn"], "action": notes["action"]}
                table["points"] = notes["points"].astype(np.float64).round(7)
                table["return"] = columns["return"][game].round(9)
                table["outcome"] = np.where(columns["truncated"][game], "truncated", "terminated")
                yield from rows_of(table, agent=agent)

    def write(self, folder: Path) -> None:
        super().write(folder)
        write_csv(folder / EPISODES, self.episodes())

    def __repr__(self) -> str:
        results = self.results()
        return "\n".join(f"{label(results, row['agent'])} returns {return_interval(row)}" for row in results["returns"])
