"""The observation: one flat float32 vector with named slices. `docs/environment.md` explains each.

Seats and boxes are counted from the observer's own, and padded to six.
"""

from typing import Any

import numpy as np

from pixo_ai.core.errors import check_choice
from pixo_ai.game.rules import BOXES, CARD_WORDS, DOORS, FACES, SEATS, VIEWS, Rules
from pixo_ai.game.state import Phase
from pixo_ai.store.arrays import fingerprint

SHOWN = 5  # how many of the best unrefuted words an observation shows for each box
WRONG_SCALE = 4  # `wrong` holds n / (n + WRONG_SCALE) after n wrong guesses
OBSERVED_RULES = ("sector_length", "shortcut_from", "shortcut_to", "drawing_turns", "wrong_guess_penalty")

SHAPES: dict[str, tuple[int, ...]] = {
    "phase": (Phase.WORD + 1,),
    "to_act": (SEATS,),
    "mover": (SEATS,),
    "face": (len(FACES),),
    "clock": (1,),
    "rules": (len(OBSERVED_RULES),),
    "present": (SEATS,),
    "progress": (SEATS,),
    "steps_left": (SEATS,),
    "field": (SEATS,),
    "advance": (SEATS, DOORS),
    "away": (SEATS,),
    "skips_next": (SEATS,),
    "stock": (SEATS,),
    "on_board": (BOXES,),
    "wait": (BOXES,),
    "joker": (BOXES,),
    "focus": (BOXES,),
    "wrong": (BOXES,),
    "drawer": (BOXES, SEATS),
    "open": (BOXES, DOORS),
    "seen": (BOXES, DOORS),
    "road_door": (BOXES, DOORS),
    "belief": (BOXES, SHOWN),
    "own_rank": (BOXES, VIEWS),
    "own_probability": (BOXES, VIEWS),
    "held": (CARD_WORDS,),
    "held_ease": (CARD_WORDS,),
    "held_probability": (CARD_WORDS, VIEWS),
}
OBSERVATION = np.dtype([(name, np.float32, shape) for name, shape in SHAPES.items()])
SIZE = OBSERVATION.itemsize // 4
LAYOUT = fingerprint(list(SHAPES.items()))

# With guess="words" these follow, and then a flag for each box and word: whether it has been refuted.
WORD_SHAPES: dict[str, tuple[int, ...]] = {
    "candidates": (BOXES, SHOWN),
    "own_word": (BOXES,),
    "held_word": (CARD_WORDS,),
}
WORD_IDS = np.dtype([(name, np.float32, shape) for name, shape in WORD_SHAPES.items()])
WORD_IDS_SIZE = WORD_IDS.itemsize // 4

Observation = Any  # one `OBSERVATION` record

SLICES: dict[str, slice] = {}
for _name, _shape in (SHAPES | WORD_SHAPES).items():
    _first = max((part.stop for part in SLICES.values()), default=0)
    SLICES[_name] = slice(_first, _first + int(np.prod(_shape)))
SLICES["refuted"] = slice(SIZE + WORD_IDS_SIZE, None)


def observation_size(words: int, names_words: bool) -> int:
    return SIZE + (WORD_IDS_SIZE + BOXES * words if names_words else 0)


def named(observation: Any, name: str) -> Any:
    """One slice of an observation or of a batch of them, in its own shape. It takes numpy arrays and tensors."""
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
