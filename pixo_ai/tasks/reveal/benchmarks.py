"""The environment of one drawing. Observations and masks are built, and actions are legal and random."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pixo_ai.drawings.source import DOODLES, Source
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.harness.agents import random_legal
from pixo_ai.harness.evaluator import torch_threads
from pixo_ai.harness.timing import DECISIONS, Figure, Work, figure, leduc_work, rates
from pixo_ai.tasks.reveal.envs import PixoRevealVectorEnv
from pixo_ai.tasks.reveal.live import LiveViewer

EPISODES, WHOLE_EPISODES = 1024, 128  # the whole network takes no less for each of a larger batch


def episode_work(env: PixoRevealVectorEnv) -> Work:
    """The step in which an episode starts again is no decision."""
    rng = np.random.default_rng(0)
    info = env.reset(seed=0)[1]
    resting = 0

    def work() -> int:
        nonlocal info, resting
        _, _, terminated, _, info = env.step(random_legal(info["action_mask"], rng.integers(2**31, size=env.num_envs)))
        decisions = env.num_envs - resting
        resting = int(np.count_nonzero(terminated))
        return decisions

    return work


def _unencoded(settings: dict[str, Any]) -> PixoRevealVectorEnv:
    """The same environment, with the whole network run on the covered sheet at each step."""
    from pixo_ai.eyes.live_decks import SheetDeck

    env = PixoRevealVectorEnv(WHOLE_EPISODES, **settings)
    deck = env.episodes.viewer.deck
    drawings = drawings_of(settings["data"], "a benchmark")
    contents = {name: getattr(deck, name) for name in ("words", "ids", "word", "about", "eyes", "columns")}
    sheets = drawings.sheets(drawings.rows(deck.about["split"]), deck.eyes.size)
    env.episodes.viewer = LiveViewer(SheetDeck(**contents, sheets=sheets))
    return env


def reveal(seconds: float) -> Iterator[Figure]:
    ours, peer = rates(seconds, episode_work(PixoRevealVectorEnv(EPISODES)), leduc_work())
    yield figure("PixoReveal-v0, 1,024 of quadrants", DECISIONS, ours, "OpenSpiel's leduc_poker", peer)
    settings: dict[str, Any] = {"pattern": "grid4", "data": Source(DOODLES)}
    encoded = PixoRevealVectorEnv(EPISODES, **settings)
    whole = _unencoded(settings)
    with torch_threads(1):
        ours, peer = rates(seconds, episode_work(encoded), episode_work(whole))
    yield figure("PixoReveal-v0, 1,024 of grid4", DECISIONS, ours, "the whole network at each step", peer)
