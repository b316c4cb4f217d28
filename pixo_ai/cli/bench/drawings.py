"""Rendering, building decks, and how reading and training grow with the data. All on generated doodles."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.render import render
from pixo_ai.eyes.deck import DEPTH
from pixo_ai.harness.timing import Figure, Work, figure, rates

SAMPLE = 130_701
PREPARE_AND_TRAIN = """
import sys, pathlib
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.config import EyesConfig
from pixo_ai.eyes.training import train_eyes
train_eyes(load_collection(Source(sys.argv[1])), EyesConfig(steps=int(sys.argv[3])), pathlib.Path(sys.argv[2]))
"""


def rendering(seconds: float) -> Iterator[Figure]:
    from quickdraw import QuickDrawing

    drawings = list(doodles(10))
    points, spans = pack_together([drawing.points for drawing in drawings])
    theirs = [QuickDrawing(drawing.word, {"image": drawing.strokes}) for drawing in drawings]
    works = (
        lambda: len(render(points, spans)),
        lambda: len([np.asarray(drawing.get_image().convert("L").resize((64, 64))) for drawing in theirs]),
    )
    ours, peer = rates(seconds, *works)
    yield figure("Rendering 64x64 sheets", "drawings/s", ours, "quickdraw's get_image, scaled down", peer)


def deck(seconds: float) -> Iterator[Figure]:
    from pixo_ai.eyes.building import look
    from pixo_ai.eyes.classifier import Classifier
    from pixo_ai.eyes.config import ClassifierConfig
    from pixo_ai.eyes.eyes import Eyes
    from pixo_ai.eyes.loading import load_classifier

    def work(eyes: Classifier, each_word: int) -> Work:
        drawings = list(doodles(each_word))
        columns = list(range(len(eyes.words)))
        return lambda: len(look(eyes, eyes.sheets(drawings), np.zeros(len(drawings), int), columns, DEPTH)["word"])

    eyes = load_classifier()
    shape = ClassifierConfig("resnet18")
    resnet = Eyes(shape.build(len(eyes.words)), shape, eyes.words, {})
    ours, peer, keen = rates(seconds, work(eyes, 40), work(resnet, 1), work(load_classifier("keen"), 40))
    yield figure("Building a deck, all 16 views", "drawings/s", ours, "ResNet-18", peer)
    yield figure("The same with keen", "drawings/s", keen, "sharp", ours)


def _prepare_and_train(count: int) -> tuple[float, float]:
    """Seconds and peak private megabytes of a new process, which trains for steps in proportion to the data."""
    lines = cycle(json.dumps({"word": drawing.word, "drawing": drawing.strokes})[:-1] for drawing in doodles())
    with tempfile.TemporaryDirectory() as folder:
        with (data := Path(folder, "drawings.ndjson")).open("w") as file:
            file.writelines(f'{next(lines)}, "key_id": "{number}"}}\n' for number in range(count))
        command = [sys.executable, "-c", PREPARE_AND_TRAIN, str(data), f"{folder}/run", str(count // 10_000)]
        started = time.perf_counter()
        peak = 0
        with subprocess.Popen(command, env=os.environ | {"PIXO_CACHE": f"{folder}/cache"}) as child:
            while child.poll() is None:
                status = Path(f"/proc/{child.pid}/status").read_text().splitlines()
                peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("RssAnon"))])
                time.sleep(0.05)
        if child.returncode:
            raise PixoError("the training of this benchmark failed. Check that there is 1 GB of temporary space.")
        return time.perf_counter() - started, peak / 1024


def scale(seconds: float) -> Iterator[Figure]:
    if sys.platform != "linux":
        raise PixoError("the scale benchmark reads /proc, so it needs Linux.")
    small = _prepare_and_train(SAMPLE)
    large = _prepare_and_train(10 * SAMPLE)
    for unit, few, many in zip(("seconds", "private MB"), small, large, strict=True):
        yield figure(f"Preparing and training on {10 * SAMPLE:,} drawings", unit, many, f"{SAMPLE:,} drawings", few)
