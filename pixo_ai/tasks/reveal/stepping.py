"""The compiled rules of one drawing. Chance is a pure function of an episode's seed, as in the board game."""

import numpy as np

from pixo_ai.core.chance import Purpose, random_number
from pixo_ai.core.compiled import compiled

EPISODE = np.dtype(
    [
        ("seed", np.int64),
        ("drawing", np.int64),
        ("word", np.int64),
        ("view", np.int64),  # bit i says that region i is open
        ("opened", np.int64),  # how many are
        ("cost", np.float64),
        ("said", np.int64),  # the guess, once it is made
        ("over", np.bool_),
    ],
    align=True,
)
NO_BUDGET = NOT_SAID = -1


@compiled
def deal(episodes: np.ndarray, rows: np.ndarray, seeds: np.ndarray, first: np.ndarray, costs: np.ndarray) -> None:
    """Every word is as likely as any other. The drawings of word `w` run from `first[w]` up to `first[w + 1]`."""
    for place in range(len(rows)):
        episode, seed = episodes[rows[place]], seeds[place]
        word = random_number(seed, Purpose.WORD, 0, 0) % (len(first) - 1)
        episode.seed, episode.word = seed, word
        episode.drawing = first[word] + random_number(seed, Purpose.DRAWING, 0, 0) % (first[word + 1] - first[word])
        episode.cost = costs[random_number(seed, Purpose.DIE, 0, 0) % len(costs)]
        episode["view"], episode.opened, episode.said, episode.over = 0, 0, NOT_SAID, False


@compiled
def advance(
    episodes: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
    best_words: np.ndarray,
    shares: np.ndarray,
    rewards: np.ndarray,
) -> None:
    """Play a legal action in each of some episodes."""
    regions = len(shares)
    for place in range(len(rows)):
        episode, action = episodes[rows[place]], actions[place]
        if action < regions:
            episode["view"] |= 1 << action
            episode.opened += 1
            rewards[place] = 0 - episode.cost * shares[action]
        else:
            episode.said = np.int64(best_words[rows[place]]) if action == regions else action - regions - 1
            episode.over = True
            rewards[place] = episode.said == episode.word


@compiled
def show(
    episodes: np.ndarray, rows: np.ndarray, summaries: np.ndarray, regions: int, shown: int, observations: np.ndarray
) -> None:
    """Fill in which regions are open, the first `shown` columns of each summary, and the cost."""
    for place in range(len(rows)):
        episode = episodes[rows[place]]
        for region in range(regions):
            observations[place, region] = episode["view"] >> region & 1
        for column in range(shown):
            observations[place, regions + column] = summaries[rows[place], column]
        observations[place, regions + shown] = episode.cost


@compiled
def fill_mask(
    episodes: np.ndarray, rows: np.ndarray, regions: int, is_ordered: bool, budget: int, mask: np.ndarray
) -> None:
    for place in range(len(rows)):
        episode = episodes[rows[place]]
        may_uncover = not episode.over and episode.opened != budget
        for region in range(regions):
            is_closed = (episode["view"] >> region & 1) == 0
            mask[place, region] = may_uncover & is_closed & ((region == episode.opened) | (not is_ordered))
        # After the end a guess stays legal, and is ignored, so that sampling from the mask still works.
        may_guess = budget == NO_BUDGET or episode.opened == budget
        for action in range(regions, mask.shape[1]):
            mask[place, action] = may_guess
