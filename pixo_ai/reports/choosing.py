"""Which of several runs' agents or eyes a report leads with. The best on `play_test` is partly the luckiest there."""

from collections.abc import Sequence
from typing import NamedTuple

from pixo_ai.core.intervals import Estimate
from pixo_ai.harness.task import TEST, VALIDATION
from pixo_ai.reports.ranking import Standings, verdict


class Candidate(NamedTuple):
    """One agent of one group, or some eyes of one run.

    Args:
        home: The name of that group or run.
        agent: Its name there.
        standings: Of its home.
        validation: Its result on drawings that are for choosing, if it has one.
    """

    home: str
    agent: str
    standings: Standings
    validation: float | None = None

    @property
    def score(self) -> Estimate:
        return self.standings.scores[self.agent]


class Choice(NamedTuple):
    """Candidates on the same terms, from the first to the last, and the split that put them in this order."""

    candidates: list[Candidate]
    chosen_on: str

    def verdict(self, what: str) -> str:
        """How the first was chosen, and how it stands to the second. `what` they are is given in the plural."""
        if len(self.candidates) < 2:
            return ""
        first, second, *_ = self.candidates
        count = len(self.candidates)
        if self.chosen_on == TEST:
            how = f"That is the highest of {count} {what} on {TEST}, so its figure is partly luck."
        elif first.standings.split == TEST:
            how = f"That is the best of {count} {what}, as chosen on {self.chosen_on}."
        else:
            how = f"That is the best of {count} {what}."
        if first.home == second.home:
            gap = first.standings.gap(first.agent, second.agent)
        else:
            gap = first.standings.unpaired_gap(first.agent, second.standings, second.agent, count)
        rival = f"the runner-up, {second.agent} in {second.home}"
        return f"{how} {verdict(first.standings.wording, rival, second.score, gap)}"


def _choice(candidates: Sequence[Candidate], validation_split: str) -> Choice:
    split = candidates[0].standings.split
    if split == TEST and all(one.validation is not None for one in candidates):
        return Choice(sorted(candidates, key=lambda one: -(one.validation or 0)), validation_split)
    return Choice(sorted(candidates, key=lambda one: -one.score.value), split)


def choices(
    candidates: Sequence[Candidate], validation_split: str = VALIDATION, are_trained: bool = False
) -> list[Choice]:
    """One for each set of terms, and first that with the most candidates. The order of the runs plays no part.

    An agent that stands in several homes with the very same score counts once, in the fullest.
    """
    alike: dict[tuple[str, ...], dict[tuple[str, float], Candidate]] = {}
    for one in sorted(candidates, key=lambda one: (-len(one.standings.scores), one.home, one.agent)):
        terms = (one.standings.where, one.standings.split, one.standings.terms)
        is_trained = are_trained or one.validation is not None  # two trainings are two candidates, even if they tie
        alike.setdefault(terms, {}).setdefault((one.home if is_trained else one.agent, one.score.value), one)
    found = [_choice(list(distinct.values()), validation_split) for distinct in alike.values()]
    return sorted(found, key=lambda choice: (-len(choice.candidates), -choice.candidates[0].standings.seeds))
