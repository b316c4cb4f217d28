"""What an episode asks and pays, and how its player sees and guesses."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError, check_integer, check_number
from pixo_ai.core.parts import name_of
from pixo_ai.drawings.patterns import Pattern, load_pattern
from pixo_ai.drawings.render import SHEET
from pixo_ai.eyes.senses import Seeing

REVEAL = "reveal"
USUAL_COST, MAX_COST, MAX_COSTS = 0.4, 100, 64
CURVE = (0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.2, 1.6)  # the costs along the curves of a report
MODES = {"guess": ("assisted", "words"), "observe": ("beliefs", "pixels", "features")}


def read_costs(what: str, given: Any) -> tuple[float, ...]:
    """One cost or a list of them, without repeats."""
    given = given.tolist() if isinstance(given, np.generic | np.ndarray) else given
    costs = given if isinstance(given, list | tuple) else [given]
    if len(costs) > MAX_COSTS:
        raise PixoError(f"{what} lists {len(costs)} costs, and {MAX_COSTS} is the limit.")
    return tuple(dict.fromkeys(check_number(what, cost, 0, MAX_COST) for cost in costs))


@dataclass(frozen=True)
class RevealRules:
    """Action `i` uncovers region `i`. The next action says the eyes' best word, and any after it say a word each.

    Args:
        pattern: The regions.
        costs: The price of the whole sheet. Each episode has one of these, and a region costs its share of it.
        budget: If it is set, exactly so many regions are uncovered before the guess.
    """

    pattern: Pattern
    costs: tuple[float, ...]
    budget: int | None = None

    @classmethod
    def of(cls, pattern: Any = "quadrants", cost: Any = None, budget: int | None = None) -> "RevealRules":
        """From a user's settings. With a budget, regions are free unless a cost is given."""
        pattern = load_pattern(pattern)
        if budget is not None:
            budget = check_integer(f"with pattern={pattern.name}, budget", budget, 0, pattern.regions)
        if cost is None:
            cost = USUAL_COST if budget is None else 0.0
        if not (costs := read_costs("cost", cost)):
            raise PixoError(f"cost cannot be an empty list. Give the price of the whole sheet, such as {USUAL_COST}.")
        return cls(pattern, costs, budget)

    @property
    def guess(self) -> int:
        """The action that says the eyes' best word."""
        return self.pattern.regions

    def why_illegal(self, view: int, action: int, actions: int) -> str:
        opened = view.bit_count()
        if not 0 <= action < actions:
            return f"there is no action {action}: they run from 0 to {actions - 1}."
        if action >= self.guess:
            return f"with budget={self.budget}, a guess must wait for that many regions, and {opened} are open."
        if view >> action & 1:
            return f"region {action} is open already."
        if opened == self.budget:
            return f"budget={self.budget} is used up, so only a guess is left."
        return f"the regions of pattern={self.pattern.name} open in their order, and the next is {opened}."


@dataclass(frozen=True)
class RevealSenses(Seeing):
    """How the player sees and guesses.

    Args:
        eyes: The classifier whose beliefs it is given. None stands for the pattern's own. With `"none"` it is given no
            beliefs: it has `guess="words"`, and sees pixels.
        guess: With `"assisted"` it can only say the eyes' best word. With `"words"` it may say any.
        observe: `"beliefs"`; `"pixels"`, which adds the covered sheet; or `"features"`, which adds the eyes' encoding
            of what is open.
        sheet_size: The side of the sheet that it is shown, in pixels: an even number from 8 to 1,024.
    """

    eyes: Any = None
    guess: str = "assisted"
    observe: str = "beliefs"
    sheet_size: int = SHEET

    def __post_init__(self) -> None:
        self._settle(MODES)

    def described(self) -> dict[str, str]:
        """The settings as text, as results give them. `sheet_size` is left out while it has its default."""
        described = {"eyes": name_of(self.eyes), "guess": self.guess, "observe": self.observe}
        return described if self.sheet_size == SHEET else described | {"sheet_size": str(self.sheet_size)}


REVEAL_SENSES = tuple(field.name for field in fields(RevealSenses))
