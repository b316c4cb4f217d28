"""`pixo draw`."""

import json
from argparse import Namespace
from pathlib import Path

import numpy as np

from pixo_ai.cli.terminal import say
from pixo_ai.core.errors import PixoError, check_integer, notify
from pixo_ai.core.files import replacing, write_atomically
from pixo_ai.drawings.contact_sheet import contact_sheet
from pixo_ai.drawings.drawing import Drawing, strokes_of
from pixo_ai.drawings.source import generated_kind
from pixo_ai.drawings.words import spelling
from pixo_ai.hands.hand import Hand, on_the_sheet
from pixo_ai.hands.loading import load_hand

LINES, PICTURES = (".ndjson", ".jsonl"), {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
MOST_IN_A_PICTURE, MOST = 400, 1_000_000


def _line(drawing: Drawing) -> str:
    strokes = strokes_of(on_the_sheet(drawing.points))
    return json.dumps({"word": drawing.word, "key_id": drawing.key_id, "in_place": True, "drawing": strokes}) + "\n"


def _caption(drawing: Drawing, hand: Hand) -> tuple[str, str]:
    return drawing.word, f"generated ({hand.name})" if generated_kind([drawing.key_id]) else hand.name


def draw(options: Namespace) -> None:
    path = options.out
    suffix = options.out.suffix.lower()
    if suffix not in (*LINES, *PICTURES) or path.is_dir():
        raise PixoError(f"--out must name a file that ends in .ndjson for strokes or .png for a picture, not {path}.")
    count = check_integer("-n", options.count, 1)
    most = MOST if suffix in LINES else MOST_IN_A_PICTURE
    if count * len(options.words) > most:
        raise PixoError(f"a {suffix} file takes up to {most:,} drawings, not {count * len(options.words):,}. Lower -n.")
    if path.exists() and options.data and path.resolve().is_relative_to(Path(options.data).expanduser().resolve()):
        raise PixoError(f"--out would overwrite {path}, which is part of --data. Give another path.")
    rng = np.random.default_rng(check_integer("--seed", options.seed, 0))
    hand = load_hand(options.hand, options.data, options.split)
    drawings = hand.drawings([spelling(word) for word in options.words for _ in range(count)], rng)
    if suffix in LINES:
        write_atomically(path, "".join(map(_line, drawings)))
    else:
        picture = contact_sheet([one.points for one in drawings], [_caption(one, hand) for one in drawings], count)
        with replacing(path) as temporary:
            picture.save(temporary, PICTURES[suffix])
    for caveat in hand.caveats:
        notify(caveat)
    written = "1 drawing" if len(drawings) == 1 else f"{len(drawings):,} drawings"
    say(f"Wrote {written} by the hand {hand.name} to {path}.")
