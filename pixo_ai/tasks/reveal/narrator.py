"""One drawing in words, from the rules and a player's observation alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pixo_ai.harness.agents import Slices, TaskDecisions
from pixo_ai.harness.language.questions import Narrator, Question, chances_of, legal_options, listed_words
from pixo_ai.tasks.reveal.rules import RevealRules, RevealSenses

EYES_WORD = "guess"  # the name of the action that says it


@dataclass(frozen=True)
class RevealNarrator(Narrator):
    rules: RevealRules
    senses: RevealSenses
    words: Sequence[str]
    slices: Slices

    @property
    def names_words(self) -> bool:
        return self.senses.guess == "words"

    @property
    def rules_text(self) -> str:
        paragraphs = [
            "You play a guessing game. A simple line drawing of one word is hidden. You uncover its regions one at a "
            "time, and then make one guess at the word, which ends the game. A right guess pays 1 and a wrong one 0, "
            "and the price of each region that you uncover is taken off. Your aim is the highest pay on average.",
            self._regions(),
        ]
        if self.rules.budget is not None:
            paragraphs.append(f"You must uncover exactly {self.rules.budget} of the regions before you guess.")
        if self.senses.observe == "pixels":
            covered = (
                "Ink that is still hidden is left out." if self.rules.pattern.is_ordered else "Covered parts are grey."
            )
            paragraphs.append(f"You are shown the sheet as a picture. {covered}")
        if self.senses.has_eyes:
            paragraphs.append(
                "A classifier looks at what is uncovered, and you are told its likeliest words. The option "
                f'"{EYES_WORD}" says the first of them.'
            )
        if self.names_words:
            paragraphs.append(listed_words(self.words))
        return "\n\n".join(paragraphs)

    def _regions(self) -> str:
        pattern = self.rules.pattern
        if pattern.labels is None:
            return (
                f"The regions are {pattern.regions} equal stretches of the pen's path. They are numbered from 0, and "
                "are uncovered in the order in which they were drawn."
            )
        side = len(pattern.labels)
        if np.array_equal(pattern.labels.ravel(), np.arange(side**2)):
            return (
                f"The regions are the cells of a {side} by {side} grid. They are numbered row by row, from 0 at the "
                f"top left to {side**2 - 1} at the bottom right."
            )
        lines = ["The regions lie within these bounds, measured from the sheet's left and top edges:"]
        for region in range(pattern.regions):
            down, across = np.nonzero(pattern.labels == region)
            lines.append(
                f"- region {region}: {across.min() / side:.0%} to {(across.max() + 1) / side:.0%} across, and "
                f"{down.min() / side:.0%} to {(down.max() + 1) / side:.0%} down"
            )
        return "\n".join(lines)

    def question(self, decisions: TaskDecisions, row: int) -> Question:
        seen = {name: decisions.observation[row, part] for name, part in self.slices.items()}
        mask = decisions.mask[row]
        named = [(f"uncover {region}", region) for region in range(self.rules.pattern.regions)]
        named.append((EYES_WORD, self.rules.guess))
        first_word = self.rules.guess + 1
        return Question(
            situation="\n".join(self._situation(seen)),
            options=legal_options(named, mask),
            pictures=[] if decisions.sheets is None else [("The sheet:", decisions.sheets[row, 0])],
            words=self.words if self.names_words else (),
            first_word=first_word if mask[first_word:].any() else None,
            other_options=[name for name, _ in named],
        )

    def _situation(self, seen: dict[str, np.ndarray]) -> list[str]:
        is_open = seen["open"] > 0
        prices = seen["cost"][0] * self.rules.pattern.shares
        opened = ", ".join(map(str, np.flatnonzero(is_open))) or "none"
        lines = [f"Uncovered regions: {opened}. You have paid {prices[is_open].sum():.3g}."]
        if np.ptp(prices):
            closed = [f"region {region} costs {prices[region]:.3g}" for region in np.flatnonzero(~is_open)]
            lines.append(f"Prices: {', '.join(closed) or 'nothing is left'}.")
        else:
            lines.append(f"Each region costs {prices[0]:.3g}.")
        if self.senses.has_eyes:
            chances = chances_of(self.words, seen["candidates"], seen["belief"])
            lines.append(
                f"The classifier's likeliest words: {chances}. All others together have {seen['rest'][0]:.1%}."
            )
        return lines
