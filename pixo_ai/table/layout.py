"""The observation: one flat float32 vector with named slices. `docs/environment.md` explains each.

Seats and boxes are counted from the observer's own, and padded to six.
"""

from typing import Any

import numpy as np

from pixo_ai.core.errors import check_choice
from pixo_ai.core.records import Struct, array
from pixo_ai.game.rules import BOXES, CARD_WORDS, DOORS, FACES, SEATS, VIEWS, Rules
from pixo_ai.game.state import Phase
from pixo_ai.store.arrays import fingerprint

SHOWN = 5  # how many of the best unrefuted words an observation shows for each box
WRONG_SCALE = 4  # `wrong` holds n / (n + WRONG_SCALE) after n wrong guesses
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


def observation_size(words: int, names_words: bool) -> int:
    return SIZE + (WORD_IDS_SIZE + BOXES * words if names_words else 0)


def named(observation: Any, name: str) -> Any:
    """One slice of an observation, in its own shape.

    Args:
        observation: The flat vector, or a batch of them with any leading dimensions, as a numpy array or a tensor.
            Where an environment gives a dict, this is its `"observation"`.
        name: A slice that `docs/environment.md` lists, such as `"belief"`, `"open"` or `"steps_left"`.
            `"candidates"`, `"own_word"`, `"held_word"` and `"refuted"` exist only with `guess="words"`.

    Returns:
        A view of the observation, in which seats and boxes are counted from the observer's own.

    Raises:
        PixoError: If no slice has that name.

    Example:
        >>> observation, info = gymnasium.make("pixo_ai:Pixo-v0").reset(seed=0)
        >>> named(observation, "belief").shape
        (6, 5)
    """
    if name not in SLICES:
        check_choice("slice of the observation", name, SLICES)
    part = observation[..., SLICES[name]]
    shape = SHAPES.get(name) or WORD_SHAPES.get(name) or (BOXES, part.shape[-1] // BOXES)
    return part.reshape(*part.shape[:-1], *shape)


def as_records(observations: np.ndarray) -> np.ndarray:
    """A batch of vectors as `OBSERVATION` records, which compiled code reads by name."""
    return np.ascontiguousarray(observations[:, :SIZE], np.float32).view(OBSERVATION)[:, 0]


def bounds(rules: Rules, words: int, names_words: bool) -> tuple[np.ndarray, np.ndarray]:
    low = np.zeros(observation_size(words, names_words), np.float32)
    high = np.ones_like(low)
    high[SLICES["rules"]] = [max(getattr(rules, name), 1) for name in OBSERVED_RULES]
    low[SIZE : SIZE + WORD_IDS_SIZE], high[SIZE : SIZE + WORD_IDS_SIZE] = -1, words - 1
    return low, high
