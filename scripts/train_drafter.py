"""Learn the `drafter` and the tactician's prices: `python -m scripts.train_drafter FOLDER`.

It writes `drafter.safetensors` and `drafts.json`. The shipped ones are in `data/embedded`.
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

from pixo_ai.core.files import write_atomically
from pixo_ai.tasks.board.agents.drafting.drafter import Drafter
from pixo_ai.tasks.board.agents.drafting.features import CIRCUMSTANCES, QUALITIES
from pixo_ai.tasks.board.agents.loading import load_player
from scripts.drafting import Choices, collect, estimate_advantages, fit_network, fit_worths

GAMES = {3: 16_384, 4: 61_440, 5: 12_288, 6: 12_288}  # by players; drafts differ least with four
MOVER = "pretrained.v1"


def train(folder: Path, games: Mapping[int, int] = GAMES, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    choices = []
    gains = []
    prices = {}
    torch.manual_seed(seed)
    for players, count in games.items():
        choices.append(collect(players, count, rng))
        gains.append(estimate_advantages(choices[-1], rng))
        worths = fit_worths(choices[-1], gains[-1]).round(4).tolist()
        prices[players] = {
            circumstance: dict(zip(QUALITIES, row, strict=True))
            for circumstance, row in zip(CIRCUMSTANCES, worths, strict=True)
        }
    write_atomically(folder / "drafts.json", json.dumps(prices, indent=1) + "\n")
    weights = fit_network(Choices.joined(choices), np.concatenate(gains), rng)
    mover = load_player(MOVER)
    about = {"mover": MOVER, "split": "play_train", "eyes": mover.learned["eyes"]}
    Drafter(weights, mover.agent, about).save(folder / "drafter.safetensors")


if __name__ == "__main__":
    train(Path(sys.argv[1]))
