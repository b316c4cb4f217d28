"""Draw the README's pictures into `docs/pictures`. The game is played on generated drawings, never on real ones."""

import tempfile
from pathlib import Path

from PIL import Image

import pixo_ai
from pixo_ai.core.paths import shipped
from pixo_ai.game.checking import read_record
from pixo_ai.game.record import write_record
from pixo_ai.sketches.source import GENERATED, Source
from pixo_ai.views.replay import Replay
from pixo_ai.views.reveal_plots import accuracy_by_doors
from pixo_ai.vision.library import load_deck


def game() -> Image.Image:
    """The moment of a game at which the most doors stand open."""
    match = pixo_ai.compare("greedy", "random", games=4, records=1, data=GENERATED).matches[0]
    with tempfile.TemporaryDirectory() as folder:
        write_record(path := Path(folder, "game.jsonl"), match.outcomes.records[0])
        replay = Replay(read_record(path), [Source(GENERATED)])
    doors = [sum(box["open_doors"].bit_count() for box in frame["scene"]["boxes"]) for frame in replay.frames]
    return Image.fromarray(replay.picture(replay.frames[doors.index(max(doors))]))


if __name__ == "__main__":
    pictures = shipped("docs") / "pictures"
    game().save(pictures / "game.png", optimize=True)
    accuracy_by_doors(load_deck(Source(), "play_test")).savefig(pictures / "partial_reveal.png", dpi=130)
