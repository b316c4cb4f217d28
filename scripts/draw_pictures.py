"""Draw the docs' pictures into `docs/pictures`. Their drawings are generated ones, never real ones."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import pixo_ai
from pixo_ai.core.paths import shipped
from pixo_ai.drawings.source import GENERATED, Source
from pixo_ai.eyes.library import load_deck
from pixo_ai.reports.door_plots import accuracy_by_doors
from pixo_ai.reports.hand_reporter import sheet_of_samples
from pixo_ai.tasks.board.game.checking import read_record
from pixo_ai.tasks.board.game.record import write_record
from pixo_ai.tasks.board.views.replay import Replay

SHOWN_WORDS = (
    *("cat", "dog", "horse", "elephant", "giraffe", "fish", "bird", "rabbit", "spider"),
    *("house", "bicycle", "car", "tree", "umbrella", "guitar", "scissors", "sailboat", "pizza"),
)


def game() -> Image.Image:
    """The moment of a game at which the most doors stand open."""
    match = pixo_ai.compare("greedy", "random", games=4, records=1, data=GENERATED).matches[0]
    with tempfile.TemporaryDirectory() as folder:
        write_record(path := Path(folder, "game.jsonl"), match.outcomes.records[0])
        replay = Replay(read_record(path), [Source(GENERATED)])
    doors = [sum(box["open_doors"].bit_count() for box in frame["scene"]["boxes"]) for frame in replay.frames]
    return Image.fromarray(replay.picture(replay.frames[doors.index(max(doors))]))


def samples() -> dict[str, list[np.ndarray]]:
    hand = pixo_ai.load_hand()
    rng = np.random.default_rng(0)
    return {word: hand.points([word] * 4, rng) for word in SHOWN_WORDS}


if __name__ == "__main__":
    pictures = shipped("docs") / "pictures"
    game().save(pictures / "game.png", optimize=True)
    sheet_of_samples(samples()).savefig(pictures / "hand.png", dpi=100)
    accuracy_by_doors(load_deck(Source(), "play_test")).savefig(pictures / "partial_reveal.png", dpi=130)
