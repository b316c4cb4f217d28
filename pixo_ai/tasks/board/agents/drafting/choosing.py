"""How the scripted agents choose a draft."""

import json
from collections.abc import Callable
from functools import cache

import numpy as np

from pixo_ai.core.models import model_named
from pixo_ai.tasks.board.agents.drafting.features import (
    CIRCUMSTANCES,
    QUALITIES,
    circumstances,
    drafting_rows,
    layout_of,
    qualities,
)
from pixo_ai.tasks.board.agents.protocol import Decisions

Scorer = Callable[[np.ndarray, int], np.ndarray]  # from observations and the number of drafts to a score for each


def with_best_drafts(decisions: Decisions, actions: np.ndarray, score: Scorer) -> np.ndarray:
    """Where a draft is due, take the one with the highest score. `actions` is changed in place, and returned."""
    if len(rows := drafting_rows(decisions)):
        layout = layout_of(decisions)
        actions[rows] = layout.first_draft + score(decisions.observation[rows], layout.drafts).argmax(1)
    return actions


def ease(observations: np.ndarray, drafts: int) -> np.ndarray:
    """The true word's probability, as a mean over the numbers of open doors."""
    is_sure = [name.startswith("sure") for name in QUALITIES]
    return qualities(observations, drafts)[..., is_sure].mean(-1)


@cache
def tuned_worths(players: int) -> np.ndarray:
    """`[CIRCUMSTANCES, QUALITIES]`: what each quality adds to the chance to win, in each circumstance."""
    table = json.loads(model_named("drafts").path.read_text(encoding="utf-8"))[str(players)]
    return np.array([[table[circumstance][quality] for quality in QUALITIES] for circumstance in CIRCUMSTANCES])


def worth(worths: np.ndarray, observations: np.ndarray, drafts: int) -> np.ndarray:
    """The tactician's score: the position sets a price on each of a draft's qualities."""
    prices = circumstances(observations) @ worths
    return (qualities(observations, drafts) @ prices[..., None])[..., 0]
