"""`pixo inspect`, `classify` and `fetch`."""

import json
import os
from argparse import Namespace
from itertools import islice

import numpy as np

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.errors import PixoError, check_integer, check_number
from pixo_ai.game.rules import parse_doors
from pixo_ai.sketches.reader import Reader, source_at
from pixo_ai.vision.loading import load_classifier


def inspect(options: Namespace) -> None:
    reader = Reader(source_at(options.path))
    unrecognized = sum(not drawing.recognized for drawing in reader)
    words = dict(sorted((word, count) for word, count in reader.counts.items() if count))
    found = {
        "drawings": reader.counts.total(),
        "words": words,
        "skipped": reader.skipped.total(),
        "unrecognized": unrecognized,
    }
    if options.json:
        print(json.dumps(found))
        return
    show_table([{"Word": word, "Drawings": f"{count:,}"} for word, count in words.items()])
    say(
        f"{found['drawings']:,} drawings of {len(words)} words, {unrecognized:,} of them unrecognized; "
        f"{found['skipped']:,} skipped."
    )


def classify(options: Namespace) -> None:
    doors, top = parse_doors(options.doors), check_integer("--top", options.top, 1)
    drawings, eyes, answers = iter(Reader(source_at(options.path), repeats=True)), load_classifier(options.eyes), []
    while chunk := list(islice(drawings, 512)):
        for drawing, beliefs in zip(chunk, eyes.predict(chunk, doors), strict=True):
            best = np.argsort(-beliefs, kind="stable")[:top]
            answers.append(
                {
                    "words": [eyes.words[word] for word in best],
                    "probabilities": beliefs[best].tolist(),
                    "id": drawing.key_id,
                }
            )
    if not answers:
        raise PixoError(f"{options.path} holds no drawing with any ink. Check the file.")
    if options.json:
        print(json.dumps(answers))
        return
    for number, answer in enumerate(answers, 1):
        guesses = ", ".join(
            f"{word} {share:.0%}" for word, share in zip(answer["words"], answer["probabilities"], strict=True)
        )
        say(f"{number}: {guesses}" if len(answers) > 1 else guesses)


def fetch(options: Namespace) -> None:
    from pixo_ai.sketches.fetch import Fetcher, fetched_folder

    folder, timeout = options.out or fetched_folder(), check_number("--timeout", options.timeout, 0.001)
    files = Fetcher(folder, options.count, options.url, options.workers, timeout).fetch(options.words)
    use = (
        f"data=folder data.path={folder}"
        if options.out
        else "data=quickdraw" + " with data.words=[...]" * bool(options.words)
    )
    say(f"{len(files)} words, {sum(map(os.path.getsize, files)) / 1e6:.1f} MB, in {folder}. Use them as {use}.")
