"""What a comparison on single drawings found, as the plain rows that `results.json` and the reports share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from pathlib import Path

import numpy as np

from pixo_ai.core.intervals import mean_share, paired_differences
from pixo_ai.core.tables import write_csv
from pixo_ai.harness.language.transcripts import Talk
from pixo_ai.harness.notes import Notes, rows_of
from pixo_ai.harness.results import (
    COMPARISON,
    EPISODES,
    RECORDS,
    Comparison,
    Row,
    Sample,
    difference_columns,
    in_file_name,
    label,
    return_interval,
    with_interval,
)
from pixo_ai.harness.statistics import mean_return, return_differences
from pixo_ai.tasks.reveal.frontier import Frontier
from pixo_ai.tasks.reveal.playing import ONLY_OUTCOMES, Kept, RevealOutcomes, bounds_at
from pixo_ai.tasks.reveal.records import Guess, Start, Uncover, write_record
from pixo_ai.tasks.reveal.rules import REVEAL, RevealRules
from pixo_ai.tasks.reveal.viewers import NO_WORD

EPISODE_COLUMNS = (
    *("agent", "cost", "id", "word", "guess", "correct"),
    *("view", "opened", "return", "privileged", "named_by"),
)


def return_row(agent: str, pattern: str, split: str, outcomes: RevealOutcomes) -> Row:
    """One entry of `returns`. `opened` is the mean share uncovered, and `regions` their mean number.

    `own_words` is the share of episodes in which the agent named a word itself, and `own_accuracy` the share of all
    episodes in which it did so and was right. The rest of `accuracy` is the eyes'.
    """
    row = {"agent": agent, "pattern": pattern, "cost": outcomes.cost, "budget": outcomes.budget, "split": split}
    row["drawings"] = len(outcomes.views)
    row |= zip(("mean_return", "low", "high"), mean_return(outcomes.returns, bounds_at(outcomes.cost)), strict=True)
    row |= with_interval("accuracy", mean_share(outcomes.is_right))
    row["own_words"] = float(outcomes.is_own_word.mean())
    row["own_accuracy"] = float((outcomes.is_own_word & outcomes.is_right).mean())
    return row | {"opened": float(outcomes.opened.mean()), "regions": float(np.bitwise_count(outcomes.views).mean())}


@dataclass(repr=False)
class RevealComparison(Comparison):
    """What `compare` returns for `task="reveal"`: agents on the same drawings. Print it for their returns.

    Attributes:
        outcomes: For each agent, how its episodes ended at each of the costs that were asked for.
        curves: The same, at each point of its curve.
        frontier: The views of `fixed` that the curves are held against, if there are curves.
        ids, words: Of the drawings, in the order of the outcomes.
        vocabulary: What the numbers of the guesses stand for.
        kept: How many episodes are in the table "decisions", and how many get a record.
    """

    rules: RevealRules
    split: str
    outcomes: dict[str, list[RevealOutcomes]]
    curves: dict[str, list[RevealOutcomes]]
    frontier: Frontier | None
    ids: Sequence[str]
    words: Sequence[str]
    vocabulary: Sequence[str]
    agents: dict[str, Row]
    caveats: list[str]
    hashes: dict[str, str]
    kept: Kept = ONLY_OUTCOMES

    def _row(self, agent: str, outcomes: RevealOutcomes) -> Row:
        row = return_row(agent, self.rules.pattern.name, self.split, outcomes)
        return row | {"privileged": self.agents[agent]["privileged"]}

    def differences(self) -> list[Row]:
        """Differences in return, paired by drawing, of each two agents at each cost. All intervals hold together."""
        pairs = [
            (agent, other, first, second)
            for agent, other in combinations(self.outcomes, 2)
            for first, second in zip(self.outcomes[agent], self.outcomes[other], strict=True)
        ]
        found = return_differences(
            [(first.returns, second.returns, bounds_at(first.cost)) for *_, first, second in pairs]
        )
        return [
            {"agent": agent, "other": other, "cost": first.cost, "budget": first.budget}
            | difference_columns(estimate, p_value)
            for (agent, other, first, _), (estimate, p_value) in zip(pairs, found, strict=True)
        ]

    def _against_fixed(self, outcomes: RevealOutcomes) -> Row:
        gained = saved = None
        if self.frontier and outcomes.budget is not None:
            theirs = self.frontier.is_right[outcomes.budget]
            gained = paired_differences([(outcomes.is_right[:, None], theirs[:, None])])[0][0]
        elif self.frontier:
            gained = self.frontier.accuracy_gained(outcomes.is_right, outcomes.opened)
            saved = self.frontier.share_saved(outcomes.is_right, outcomes.opened)
        return with_interval("gained", gained) | with_interval("saved", saved)

    def scores(self) -> list[Row]:
        return [self._row(agent, one) for agent, own in self.outcomes.items() for one in own]

    def sample(self, agent: str) -> Sample:
        own = self.outcomes[agent]
        returns = np.concatenate([one.returns for one in own])
        return Sample(returns, np.tile(self.ids, len(own)), bounds_at(max(one.cost for one in own)))

    def decision_rows(self) -> Iterator[Row]:
        for agent, own in self.outcomes.items():
            for one in own:
                yield from self._decision_rows(agent, one, self.kept.decisions)

    def _decision_rows(self, agent: str, outcomes: RevealOutcomes, games: int) -> Iterator[Row]:
        if outcomes.notes and games:
            notes = {name: column[outcomes.notes["game"] < games] for name, column in outcomes.notes.items()}
            yield from rows_of(self._decisions(outcomes, notes), agent=agent, cost=outcomes.cost)

    def _decisions(self, outcomes: RevealOutcomes, notes: Notes) -> Row:
        game = notes["game"]
        is_guess = notes["action"] >= self.rules.guess
        vocabulary = np.array(self.vocabulary, object)
        return {
            "game": game,
            "id": [self.ids[number] for number in game],
            "turn": notes["turn"],
            "action": np.where(is_guess, "guess", "uncover"),
            "number": notes["action"],
            "region": np.where(is_guess, None, notes["action"]),  # type: ignore[call-overload]
            "view": notes["view"],
            "confidence": notes["confidence"].astype(np.float64).round(7),
            "best_word": np.where(notes["best"] == NO_WORD, "", vocabulary[notes["best"]]),
            "word": np.where(is_guess, vocabulary[outcomes.said[game]], ""),
            "true_word": [self.words[number] for number in game],
            "correct": np.where(is_guess, outcomes.is_right[game].astype(int), None),  # type: ignore[call-overload]
            "points": notes["points"].astype(np.float64).round(7),
            "return": outcomes.returns[game].round(6),
            "outcome": np.where(outcomes.is_right[game], "right", "wrong"),
        }

    def write(self, folder: Path) -> None:
        super().write(folder)
        write_csv(folder / EPISODES, self.episodes(), EPISODE_COLUMNS)
        for agent, outcomes, files in self._recorded():
            for game, rows in groupby(self._decision_rows(agent, outcomes, len(files)), lambda row: row["game"]):
                write_record(folder / RECORDS / files[game], *self._record(list(rows), outcomes))

    def _recorded(self) -> Iterator[tuple[str, RevealOutcomes, list[str]]]:
        """Each agent at each cost that was asked for, with the files of its records."""
        asked = [(agent, one) for agent, own in self.outcomes.items() for one in own]
        games = range(min(self.kept.records, len(self.ids)))
        for number, (agent, one) in enumerate(asked):
            yield agent, one, [f"{number}-{in_file_name(agent)}-{game}.jsonl" for game in games]

    def _record(self, rows: list[Row], outcomes: RevealOutcomes) -> tuple[Start, list[Uncover], Guess]:
        """From an episode's rows of the table "decisions"."""
        *looks, last = rows
        start = Start(
            agent=label({"agents": self.agents}, last["agent"]),
            pattern=self.rules.pattern.stored(),
            cost=outcomes.cost,
            budget=outcomes.budget,
            split=self.split,
            word=last["true_word"],
            drawing=last["id"],
        )
        guess = Guess(
            word=last["word"],
            correct=bool(last["correct"]),
            named_by="agent" if outcomes.is_own_word[last["game"]] else "eyes",
        )
        return start, [Uncover(region=row["region"]) for row in looks], guess

    def talks(self) -> Iterator[Talk]:
        for _, one, files in self._recorded():
            yield Talk({"cost": one.cost, "budget": one.budget}, one.transcripts, files)
        for agent, curve in self.curves.items():
            for one in curve:
                if not any(one is asked for asked in self.outcomes[agent]):
                    yield Talk({"cost": one.cost, "budget": one.budget}, one.transcripts)

    def results(self) -> Row:
        """All the figures, as `results.json` holds them and as the plots take them.

        Returns:
            A dict of `returns`, `differences`, `curves`, `frontier`, `looks`, `pattern`, `agents` and `caveats`.
            `docs/reveal.md` gives their columns.
        """
        frontier = zip(*self.frontier, strict=True) if self.frontier else ()
        results = {
            "kind": COMPARISON,
            "task": REVEAL,
            "returns": self.scores(),
            "differences": self.differences(),
            "curves": [
                self._row(agent, one) | self._against_fixed(one) for agent, own in self.curves.items() for one in own
            ],
            "frontier": [{"opened": float(share), "accuracy": float(right.mean())} for share, right in frontier],
            "looks": [
                {"agent": agent, "region": region, "share": share}
                for agent, own in self.outcomes.items()
                for region, share in enumerate(self.rules.pattern.open_in(own[0].views).mean(0).tolist())
            ],
            "pattern": self.rules.pattern.stored(),
            "agents": self.agents,
            "caveats": self.caveats,
        }
        return self.with_calls(results)

    def episodes(self) -> Iterator[Row]:
        """Every episode, as `episodes.csv` holds it. Bit `i` of its `view` says that region `i` was uncovered."""
        for agent, own in self.outcomes.items():
            for one in own:
                guesses = [self.vocabulary[word] for word in one.said]
                numbers = (one.is_right.astype(int), one.views, one.opened.round(6), one.returns.round(6))
                namers = np.where(one.is_own_word, "agent", "eyes").tolist()
                columns = (self.ids, self.words, guesses, *(part.tolist() for part in numbers), namers)
                for *values, namer in zip(*columns, strict=True):
                    row = (agent, one.cost, *values, int(self.agents[agent]["privileged"]), namer)
                    yield dict(zip(EPISODE_COLUMNS, row, strict=True))

    def __repr__(self) -> str:
        results = self.results()
        return "\n".join(
            f"{label(results, row['agent'])} at {terms(row)}: returns {return_interval(row)}, with "
            f"{row['opened']:.1%} uncovered; {who_named(row)}"
            for row in results["returns"]
        )


def who_named(row: Row) -> str:
    """The accuracy, and whose it is."""
    if row["own_words"] is None:
        return f"it or its eyes name {row['accuracy']:.1%}"
    if row["own_words"] == 0:
        return f"its eyes name {row['accuracy']:.1%}"
    if row["own_words"] == 1:
        return f"it names {row['accuracy']:.1%} itself"
    by_eyes = row["accuracy"] - row["own_accuracy"]
    return f"it names {row['own_accuracy']:.1%} itself, and its eyes another {by_eyes:.1%}"


def terms(row: Row) -> str:
    """What an episode cost and allowed."""
    if row["budget"] is None:
        return f"cost={row['cost']:g}"
    if row["cost"]:
        return f"budget={row['budget']} cost={row['cost']:g}"
    return f"budget={row['budget']}"
