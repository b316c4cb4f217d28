"""The observation: one flat float32 vector with named slices. `docs/environment.md` explains each.

Seats and boxes are counted from the observer's own, and padded to six.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.records import Struct, array
from pixo_ai.drawings.doors import DOORS, VIEWS
from pixo_ai.tasks.board.game.actions import CHOICES, FREE_DOORS
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, FACES, SEATS, Rules
from pixo_ai.tasks.board.game.state import Phase

SHOWN = 5  # how many of the best unrefuted words an observation shows for each box
WRONG_SCALE = 4  # `wrong` holds n / (n + WRONG_SCALE) after n wrong guesses
MAX_DRAFTS = 16
OBSERVED_RULES = ("sector_length", "shortcut_from", "shortcut_to", "drawing_turns", "wrong_guess_penalty")


class Observation(Struct):
    """What a seat knows. Flags are 0 or 1, and distances are in laps."""

    phase: np.ndarray = array(np.float32, Phase.WORD + 1)
    to_act: np.ndarray = array(np.float32, SEATS)
    mover: np.ndarray = array(np.float32, SEATS)  # whose turn it is
    face: np.ndarray = array(np.float32, len(FACES))
    clock: np.ndarray = array(np.float32, 1)  # the turn, over `max_turns`
    rules: np.ndarray = array(np.float32, len(OBSERVED_RULES))

    present: np.ndarray = array(np.float32, SEATS)
    progress: np.ndarray = array(np.float32, SEATS)
    steps_left: np.ndarray = array(np.float32, SEATS)  # with the shortcuts as they are
    field: np.ndarray = array(np.float32, SEATS)  # from the observer's start
    advance: np.ndarray = array(np.float32, SEATS, DOORS)  # how far 1 to 4 points would move each pawn
    away: np.ndarray = array(np.float32, SEATS)
    skips_next: np.ndarray = array(np.float32, SEATS)
    stock: np.ndarray = array(np.float32, SEATS)  # its size, over 6

    on_board: np.ndarray = array(np.float32, BOXES)
    wait: np.ndarray = array(np.float32, BOXES)  # the turns that it stays off, over `drawing_turns`
    joker: np.ndarray = array(np.float32, BOXES)
    focus: np.ndarray = array(np.float32, BOXES)  # the box that is being filled or guessed at, or was just touched
    wrong: np.ndarray = array(np.float32, BOXES)
    drawer: np.ndarray = array(np.float32, BOXES, SEATS)
    open: np.ndarray = array(np.float32, BOXES, DOORS)
    seen: np.ndarray = array(np.float32, BOXES, DOORS)
    road_door: np.ndarray = array(np.float32, BOXES, DOORS)
    belief: np.ndarray = array(np.float32, BOXES, SHOWN)

    # How the eyes fare on the seat's own drawings, in boxes and in stock.
    own_rank: np.ndarray = array(np.float32, BOXES, VIEWS)  # 1 over the true word's rank
    own_probability: np.ndarray = array(np.float32, BOXES, VIEWS)
    held: np.ndarray = array(np.float32, CARD_WORDS)
    held_ease: np.ndarray = array(np.float32, CARD_WORDS)
    held_probability: np.ndarray = array(np.float32, CARD_WORDS, VIEWS)


class WordIds(Struct):
    """What follows with guess="words"; -1 is no word. Last comes a flag for each box and word that is refuted."""

    candidates: np.ndarray = array(np.float32, BOXES, SHOWN)  # the words of `belief`
    own_word: np.ndarray = array(np.float32, BOXES)
    held_word: np.ndarray = array(np.float32, CARD_WORDS)


class EyesAtTable(Struct):
    """What follows with others_eyes="known"."""

    same_eyes: np.ndarray = array(np.float32, SEATS - 1)  # whether opponent 1 to 5 has the observer's eyes
    eyes_accuracy: np.ndarray = array(np.float32, SEATS)  # on `play_train`, over the views with a door open


class DraftsOffered(Struct):
    """What follows with `drafts` above 1. It is all 0, but while the observer is to choose a draft."""

    draft_offered: np.ndarray = array(np.float32, MAX_DRAFTS)
    draft_rank: np.ndarray = array(np.float32, MAX_DRAFTS, VIEWS)  # 1 over the true word's rank
    draft_probability: np.ndarray = array(np.float32, MAX_DRAFTS, VIEWS)  # of the true word
    draft_confidence: np.ndarray = array(np.float32, MAX_DRAFTS, VIEWS)  # the probability of the eyes' best word


OBSERVATION, WORD_IDS = Observation.dtype, WordIds.dtype
SIZE, WORD_IDS_SIZE = OBSERVATION.itemsize // 4, WORD_IDS.itemsize // 4
SHAPES = {name: OBSERVATION[name].shape for name in Observation.names()}
WORD_SHAPES = {name: WORD_IDS[name].shape for name in WordIds.names()}
LAYOUT = fingerprint(list(SHAPES.items()))

SLICES: dict[str, slice] = {}
for _name, _shape in (SHAPES | WORD_SHAPES).items():
    _first = max((part.stop for part in SLICES.values()), default=0)
    SLICES[_name] = slice(_first, _first + int(np.prod(_shape)))
SLICES["refuted"] = slice(SIZE + WORD_IDS_SIZE, None)

EYES_SIZE, DRAFTS_SIZE = EyesAtTable.dtype.itemsize // 4, DraftsOffered.dtype.itemsize // 4
APPENDED = {name: part for part in (EyesAtTable, DraftsOffered) for name in part.names()}
# Word ids and flags come in sixes, so what a length leaves over tells whether it has each of the later parts.
LATER_PARTS = {
    (SIZE + has_eyes * EYES_SIZE + has_drafts * DRAFTS_SIZE) % BOXES: (has_eyes, has_drafts)
    for has_eyes in (False, True)
    for has_drafts in (False, True)
}


@dataclass(frozen=True)
class Layout:
    """What a seat's settings append to its observation and its actions, in this order.

    Args:
        words: The size of the vocabulary if the seat picks its words, and else 0.
        knows_eyes: Whether it is told which eyes the others have.
        drafts: How many drafts it chooses among, or 0.
        free_doors: Whether the rules let it choose the door.
    """

    words: int = 0
    knows_eyes: bool = False
    drafts: int = 0
    free_doors: bool = False

    @classmethod
    def of(cls, size: int, actions: int) -> "Layout":
        """That of a seat whose observation and action space have these sizes."""
        knows_eyes, has_drafts = LATER_PARTS.get(size % BOXES, (False, False))
        flags = size - SIZE - WORD_IDS_SIZE - knows_eyes * EYES_SIZE - has_drafts * DRAFTS_SIZE
        words = max(flags // BOXES, 0)
        free_doors, drafts = divmod(actions - CHOICES - words, FREE_DOORS)  # drafts are fewer than doors
        return cls(words, knows_eyes, drafts * has_drafts, free_doors > 0)

    @property
    def eyes_start(self) -> int:
        return SIZE + (WORD_IDS_SIZE + BOXES * self.words if self.words else 0)

    @property
    def drafts_start(self) -> int:
        return self.eyes_start + EYES_SIZE * self.knows_eyes

    @property
    def size(self) -> int:
        return self.drafts_start + (DRAFTS_SIZE if self.drafts else 0)

    @property
    def first_draft(self) -> int:
        """The action that takes draft 0."""
        return CHOICES + self.words

    @property
    def first_free_door(self) -> int:
        """With free doors, the action that moves door P of box 0."""
        return self.first_draft + self.drafts

    @property
    def actions(self) -> int:
        return self.first_free_door + FREE_DOORS * self.free_doors

    def fits_in(self, other: "Layout") -> bool:
        """Whether all that it has lies at the same place in a layout that is no smaller."""
        eyes_fit = not self.knows_eyes or self.eyes_start == other.eyes_start
        doors_fit = not self.free_doors or self.first_free_door == other.first_free_door
        return eyes_fit and doors_fit and (not self.drafts or self.drafts_start == other.drafts_start)


def _columns(name: str, length: int) -> slice:
    """Where a slice whose place depends on the seat's settings lies, in an observation of this length."""
    has_eyes, has_drafts = LATER_PARTS.get(length % BOXES, (False, False))
    drafts_start = length - has_drafts * DRAFTS_SIZE
    eyes_start = drafts_start - has_eyes * EYES_SIZE
    if name == "refuted":
        return slice(SIZE + WORD_IDS_SIZE, eyes_start)
    part = APPENDED[name]
    if not (has_eyes if part is EyesAtTable else has_drafts):
        setting = 'others_eyes="known"' if part is EyesAtTable else "drafts=2 or more"
        raise PixoError(f"this observation has no slice {name}. Only a seat with {setting} is shown it.")
    first = (eyes_start if part is EyesAtTable else drafts_start) + part.offset(name) // 4
    return slice(first, first + part.dtype[name].itemsize // 4)


def named(observation: Any, name: str) -> Any:
    """One slice of an observation, in its own shape.

    Args:
        observation: The flat vector, or a batch of them with any leading dimensions, as a numpy array or a tensor.
            Where an environment gives a dict, this is its `"observation"`.
        name: A slice that `docs/environment.md` lists, such as `"belief"`, `"open"` or `"steps_left"`.
            `"candidates"`, `"own_word"`, `"held_word"` and `"refuted"` exist only with `guess="words"`,
            `"same_eyes"` and `"eyes_accuracy"` with `others_eyes="known"`, and those that start with `"draft"` with
            `drafts` above 1.

    Returns:
        A view of the observation, in which seats and boxes are counted from the observer's own.

    Raises:
        PixoError: If no slice has that name, or the seat is not shown it.

    Example:
        >>> observation, info = gymnasium.make("pixo_ai:Pixo-v0").reset(seed=0)
        >>> named(observation, "belief").shape
        (6, 5)
    """
    if shape := SHAPES.get(name) or WORD_SHAPES.get(name):
        part = observation[..., SLICES[name]]
    else:
        check_choice("slice of the observation", name, [*SLICES, *APPENDED])
        part = observation[..., _columns(name, observation.shape[-1])]
        shape = APPENDED[name].dtype[name].shape if name in APPENDED else (BOXES, part.shape[-1] // BOXES)
    return part.reshape(*part.shape[:-1], *shape)


def as_records(observations: np.ndarray) -> np.ndarray:
    """A batch of vectors as `OBSERVATION` records, which compiled code reads by name."""
    return np.ascontiguousarray(observations[:, :SIZE], np.float32).view(OBSERVATION)[:, 0]


def bounds(rules: Rules, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    low = np.zeros(layout.size, np.float32)
    high = np.ones_like(low)
    high[SLICES["rules"]] = [max(getattr(rules, name), 1) for name in OBSERVED_RULES]
    if layout.words:
        low[SIZE : SIZE + WORD_IDS_SIZE], high[SIZE : SIZE + WORD_IDS_SIZE] = -1, layout.words - 1
    return low, high
