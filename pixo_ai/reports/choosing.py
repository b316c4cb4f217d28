"""Which of several groups a report leads with. The best on `play_test` is partly the luckiest there."""

from collections.abc import Sequence
from typing import NamedTuple

from pixo_ai.harness.task import TEST, VALIDATION


class Candidate(NamedTuple):
    """A group, or a run.

    Args:
        score: Its result, on the split that it reports.
        split: That split.
        validation: Its result on drawings that are for choosing, if it has one.
    """

    score: float
    split: str
    validation: float | None = None


def choose(candidates: Sequence[Candidate], what: str, chosen_on: str = VALIDATION) -> tuple[int, str]:
    """The place of the one to lead with, and the start of a sentence that says how it was chosen.

    Args:
        candidates: At least one.
        what: They are, in the plural.
        chosen_on: The split of their `validation`.
    """
    count = len(candidates)
    scores = [one.validation if one.split == TEST else one.score for one in candidates]
    known = [score for score in scores if score is not None]
    if len(known) < count:
        return 0, f"That is the first of {count} {what}, and no choice, since not all have figures on {chosen_on}"
    is_reported_apart = any(one.split == TEST for one in candidates)
    how = f", as chosen on {chosen_on}" if is_reported_apart else ""
    return known.index(max(known)), f"That is the best of {count} {what}{how}"
