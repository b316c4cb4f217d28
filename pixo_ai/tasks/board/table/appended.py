"""What a seat's settings change in its observation: word ids, the eyes at the table, and no beliefs without eyes."""

import numpy as np

from pixo_ai.tasks.board.game.rules import BOXES, NOBODY
from pixo_ai.tasks.board.table.beliefs import Beliefs
from pixo_ai.tasks.board.table.layout import MAX_DRAFTS, SIZE, SLICES, WORD_IDS, WORD_IDS_SIZE, EyesAtTable, Layout
from pixo_ai.tasks.board.table.setup import Setup
from pixo_ai.tasks.board.table.stepping import show_words

FROM_EYES = ("belief", "own_rank", "own_probability", "held_ease", "held_probability")


def show_word_ids(
    games: np.ndarray,
    contexts: np.ndarray,
    beliefs: Beliefs,
    rows: np.ndarray,
    status: np.ndarray,
    observation: np.ndarray,
) -> None:
    """Write what follows with guess="words". The row of any other seat gets zeros."""
    count = len(rows)
    words = len(beliefs.first_drawing) - 1
    ids = np.zeros(count, WORD_IDS)
    refuted = np.zeros((count, BOXES, words), np.float32)
    show_words(games, contexts, beliefs, rows, status, ids, refuted)
    observation[:, SIZE : SIZE + WORD_IDS_SIZE] = ids.view(np.float32).reshape(count, WORD_IDS_SIZE)
    observation[:, SIZE + WORD_IDS_SIZE : Layout(words).size] = refuted.reshape(count, BOXES * words)


def show_eyes(setup: Setup, contexts: np.ndarray, rows: np.ndarray, seats: np.ndarray, observation: np.ndarray) -> None:
    """Write `EyesAtTable` into the rows of the seats that know their opponents' eyes."""
    players = setup.rules.players
    for kind, layout in enumerate(setup.layouts):
        if layout.knows_eyes:
            which = np.flatnonzero(contexts["senses"][rows, seats] == kind)
            eyes = contexts["eyes"][rows[which, None], (seats[which, None] + np.arange(players)) % players]
            told = np.zeros((len(which), 1), EyesAtTable.dtype)
            told["same_eyes"][:, 0, : players - 1] = eyes[:, 1:] == eyes[:, :1]
            told["eyes_accuracy"][:, 0, :players] = setup.accuracies[eyes]
            observation[which, layout.eyes_start : layout.drafts_start] = told.view(np.float32)


def clear_beliefs(
    setup: Setup, contexts: np.ndarray, rows: np.ndarray, seats: np.ndarray, observation: np.ndarray
) -> None:
    """In the rows of the seats that have no eyes, clear all that a classifier would have told."""
    for kind, (senses, layout) in enumerate(zip(setup.senses, setup.layouts, strict=True)):
        if not senses.has_eyes:
            which = np.flatnonzero(contexts["senses"][rows, seats] == kind)
            for name in FROM_EYES:
                observation[which, SLICES[name]] = 0
            observation[which, SLICES["candidates"]] = NOBODY
            observation[which, layout.drafts_start + MAX_DRAFTS : layout.size] = 0  # all but `draft_offered`
