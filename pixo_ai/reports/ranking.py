"""Who is best, and whether the leader can be told from the next."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import comb
from typing import NamedTuple

import numpy as np

from pixo_ai.core.errors import some
from pixo_ai.core.intervals import ALPHA, Estimate
from pixo_ai.harness.results import Row, interval, label, return_interval, two_decimals
from pixo_ai.harness.statistics import Bounds, unpaired_gap

Pair = tuple[str, str]
OverSeeds = Callable[[Sequence[Estimate], Bounds | None, float], Estimate]  # its last argument is the error rate


class Wording(NamedTuple):
    """How a kind of score is written: the `verb` before it, the function that writes it, and their units."""

    verb: str
    write: Callable[[Row, str], str]
    unit: str = ""
    gap_unit: str = ""

    def score(self, estimate: Estimate) -> str:
        return self.write(estimate._asdict(), "value") + self.unit

    def gap(self, estimate: Estimate) -> str:
        text = self.write({"difference": estimate.value, **estimate._asdict()}, "difference")
        return text.replace(" ", f"{self.gap_unit} ", 1)


RETURNS = Wording("returns", return_interval)
WINS = Wording("wins", interval, gap_unit=" points")
NAMES = Wording("names", interval, gap_unit=" points")
RATED = Wording("is rated", two_decimals)
TIMES_CHANCE = Wording("wins", two_decimals, " times as often as chance")


def estimate_in(row: Row, key: str) -> Estimate:
    return Estimate(row[key], row["low"], row["high"])


def mean_of(estimates: Iterable[Estimate]) -> Estimate:
    """The mean of their ends is a cautious interval for their mean, however they depend on each other."""
    return Estimate(*np.mean(list(estimates), 0).tolist())


def verdict(wording: Wording, rival: str, score: Estimate, gap: Estimate) -> str:
    """A sentence on how the one that was just named stands to a rival."""
    relation = "is ahead of" if gap.low > 0 else "is behind" if gap.high < 0 else "cannot be told from"
    return f"It {relation} {rival}, which {wording.verb} {wording.score(score)}: the gap is {wording.gap(gap)}."


@dataclass(frozen=True)
class Standings:
    """One score for each agent that competes.

    Args:
        scores: By the agents' names.
        gaps: The paired differences of any two, whose intervals hold all together.
        wording: Of scores and gaps.
        where: The words that follow a score, such as whom it was against.
        split: What was played.
        terms: Scores compare only where this, `where` and `split` are the same.
        bounds: Of a score.
        chance: The chance level, in a game that has one.
        seeds: How many runs they are the mean of.
        uncut: Any scores over seeds, before their intervals were cut to the bounds.
    """

    scores: Mapping[str, Estimate]
    gaps: Mapping[Pair, Estimate] = field(default_factory=dict)
    wording: Wording = RETURNS
    where: str = ""
    split: str = ""
    terms: str = ""
    bounds: Bounds | None = None
    chance: float | None = None
    seeds: int = 1
    uncut: Mapping[str, Estimate] = field(default_factory=dict)

    @classmethod
    def of(
        cls, results: Row, rows: Sequence[Row], key: str, differences: Sequence[Row], **about: object
    ) -> "Standings":
        """From a row for each agent. A privileged one competes only if all are."""
        honest = [row for row in rows if label(results, row["agent"]) == row["agent"]] or rows
        scores = {label(results, row["agent"]): estimate_in(row, key) for row in honest}
        gaps = {
            (label(results, row["agent"]), label(results, row["other"])): estimate_in(row, "difference")
            for row in differences
        }
        return cls(scores, gaps, **about)  # type: ignore[arg-type]

    @property
    def ranked(self) -> list[str]:
        return sorted(self.scores, key=lambda agent: (-self.scores[agent].value, agent))

    def gap(self, agent: str, other: str) -> Estimate:
        if (agent, other) in self.gaps:
            return self.gaps[agent, other]
        if (other, agent) in self.gaps:
            value, low, high = self.gaps[other, agent]
            return Estimate(0 - value, 0 - high, 0 - low)
        return self.unpaired_gap(agent, self, other, len(self.scores))

    def unpaired_gap(self, agent: str, theirs: "Standings", other: str, among: int) -> Estimate:
        """Over an agent of any standings, where the two were picked from `among` agents."""
        first = self.uncut.get(agent, self.scores[agent])
        second = theirs.uncut.get(other, theirs.scores[other])
        return self.possible(unpaired_gap(first, second, (self.seeds, theirs.seeds), among))

    def possible(self, gap: Estimate) -> Estimate:
        """Cut to what the bounds allow."""
        most = self.bounds[1] - self.bounds[0] if self.bounds else np.inf
        return Estimate(gap.value, max(gap.low, -most), min(gap.high, most))

    def claim(self, agent: str) -> str:
        return f"{agent} {self.wording.verb} {self.wording.score(self.scores[agent])}{self.where}"

    def verdict(self, agent: str, are_baselines: bool = False) -> str:
        """How an agent stands to the best of the others. It is empty if there is none."""
        others = [other for other in self.ranked if other != agent]
        if not others or agent not in self.scores:
            return ""
        best, *rest = others
        if are_baselines:
            rival = f"the best baseline, {best}" if rest else f"the baseline {best}"
        else:
            rival = f"the runner-up, {best}" if rest else best
        sentence = verdict(self.wording, rival, self.scores[best], self.gap(agent, best))
        level = [other for other in rest if self.gap(agent, other).low <= 0]
        if level and not are_baselines:
            is_ahead = self.gap(agent, best).low > 0
            sentence += f" {'But it cannot' if is_ahead else 'Nor can it'} be told from {some(level)}."
        return sentence

    def over_chance(self) -> "Standings":
        """As multiples of chance level, so that tables of any size compare."""
        assert self.chance
        scale = 1 / self.chance
        scores = {agent: Estimate(*(scale * end for end in score)) for agent, score in self.scores.items()}
        gaps = {pair: Estimate(*(scale * end for end in self.gap(*pair))) for pair in _pairs(self)}
        return replace(self, scores=scores, gaps=gaps, wording=TIMES_CHANCE, chance=None)


def _pairs(standings: Standings) -> list[Pair]:
    return [(agent, other) for agent in standings.scores for other in standings.scores if agent < other]


def pooled(seeds: Sequence[Standings], over_seeds: OverSeeds, gap_over_seeds: OverSeeds) -> Standings:
    """The standings of runs that differ only in their seed. A gap is taken in each run, and then pooled."""
    first = seeds[0]
    alpha = ALPHA / max(comb(len(first.scores), 2), 1)
    scores = {agent: over_seeds([one.scores[agent] for one in seeds], first.bounds, ALPHA) for agent in first.scores}
    uncut = {agent: over_seeds([one.scores[agent] for one in seeds], None, ALPHA) for agent in first.scores}
    gaps = {
        pair: first.possible(gap_over_seeds([one.gap(*pair) for one in seeds], None, alpha)) for pair in _pairs(first)
    }
    return replace(first, scores=scores, gaps=gaps, seeds=len(seeds), uncut=uncut)


def averaged(groups: Sequence[Standings]) -> Standings:
    """The same agents, over several groups. Those may share their deals, so the intervals are the cautious ones."""
    if len({one.chance for one in groups}) > 1:
        groups = [one.over_chance() for one in groups]
    first = groups[0]
    scores = {agent: mean_of(one.scores[agent] for one in groups) for agent in first.scores}
    gaps = {pair: mean_of(one.gap(*pair) for one in groups) for pair in _pairs(first)}
    return replace(first, scores=scores, gaps=gaps, where=f" on average over {len(groups)} groups")


def best_first(rows: Sequence[Row], key: str, within: Sequence[str] = ()) -> list[Row]:
    """Rows that agree in the columns `within` stand together, from the highest `key` to the lowest."""
    blocks = list(dict.fromkeys(tuple(map(row.get, within)) for row in rows))
    return sorted(rows, key=lambda row: (blocks.index(tuple(map(row.get, within))), -row[key]))


def gains_first(differences: Sequence[Row], within: Sequence[str] = (), who: str = "agent") -> list[Row]:
    """Each pair with its better one first, and the largest difference at the top."""
    turned = [
        row
        | {
            who: row["other"],
            "other": row[who],
            "difference": -row["difference"],
            "low": -row["high"],
            "high": -row["low"],
        }
        if row["difference"] < 0
        else row
        for row in differences
    ]
    return best_first(turned, "difference", within)
