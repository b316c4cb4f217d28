"""`pixo inspect`, `classify` and `fetch`."""

import json
import os
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.errors import PixoError, check_integer, check_number, notify
from pixo_ai.core.files import replacing
from pixo_ai.drawings.doors import parse_doors
from pixo_ai.drawings.drawing import DOUBTFUL, Drawing
from pixo_ai.drawings.patterns import QUADRANTS
from pixo_ai.drawings.reader import Reader, source_at
from pixo_ai.eyes.loading import BEST_EYES, eyes_for, load_classifier

MOST_TRACED = 400


def inspect(options: Namespace) -> None:
    reader = Reader(source_at(options.path))
    unrecognized = 0
    words_from = defaultdict[str, set[str]](set)
    files = Counter[tuple[str, str, str]]()
    for drawing in reader:
        unrecognized += not drawing.recognized
        words_from[drawing.word].add(drawing.word_from)
        files[drawing.file, drawing.word, drawing.word_from] += 1
    words = dict(sorted((word, count) for word, count in reader.counts.items() if count))
    found: dict[str, Any] = {
        "drawings": reader.counts.total(),
        "words": words,
        "skipped": reader.skipped.total(),
        "unrecognized": unrecognized,
    }
    if options.files:
        found["files"] = [
            {"file": file, "word": word, "word_from": word_from, "drawings": count}
            for (file, word, word_from), count in files.items()
        ]
    if options.json:
        print(json.dumps(found))
        return
    show_table(
        [
            {"File": row["file"], "Word": row["word"], "From": row["word_from"], "Drawings": f"{row['drawings']:,}"}
            for row in found.get("files", [])
        ]
    )
    show_table(
        [
            {"Word": word, "Drawings": f"{count:,}", "Word from": ", ".join(sorted(words_from[word]))}
            for word, count in words.items()
        ]
    )
    say(
        f"{found['drawings']:,} drawings of {len(words)} words, {unrecognized:,} of them unrecognized; "
        f"{found['skipped']:,} skipped."
    )


def _drawings_in(readers: list[Reader], needs_strokes: bool) -> Iterator[Drawing]:
    for reader in readers:
        yield from map(Drawing.lightened, reader) if needs_strokes else map(Drawing.untraced, reader)
        if not reader.counts.total() and len(readers) > 1:
            notify(f"{reader.source.name} holds no drawing with any ink.")


def _check_traced(path: Path, readers: list[Reader]) -> None:
    if path.suffix.lower() != ".png":
        raise PixoError(f"--traced writes a PNG, so give it a name that ends in .png, not {path}.")
    if path.exists() and any(path.samefile(file) for reader in readers for file in reader.files):
        raise PixoError(f"--traced would overwrite {path}, which is one of the files to name. Give another path.")


def classify(options: Namespace) -> None:
    doors = parse_doors(options.doors)
    top = check_integer("--top", options.top, 1)
    readers = [Reader(source_at(path), repeats=True, needs_words=False) for path in options.paths]
    if options.traced:
        _check_traced(options.traced, readers)
    eyes = load_classifier(eyes_for(QUADRANTS, options.eyes or BEST_EYES), options.device)
    drawings = _drawings_in(readers, eyes.takes_strokes)
    answers: list[dict[str, Any]] = []
    traced: list[Drawing] = []
    while chunk := list(islice(drawings, 512)):
        traced += chunk[: MOST_TRACED - len(traced)]
        for drawing, beliefs in zip(chunk, eyes.predict(chunk, doors), strict=True):
            best = np.argsort(-beliefs, kind="stable")[:top]
            answers.append(
                {
                    "words": [eyes.words[word] for word in best],
                    "probabilities": beliefs[best].tolist(),
                    "id": drawing.key_id,
                    "file": drawing.file,
                    "place": drawing.place,
                    "doubtful": any(note.startswith(DOUBTFUL) for note in drawing.notes),
                    "notes": drawing.notes,
                }
            )
    if not answers:
        raise PixoError(f"{', '.join(options.paths)} holds no drawing with any ink. Check the file.")
    if options.traced:
        _write_traced(options.traced, traced, answers, eyes.takes_strokes)
    elif any(answer["notes"] for answer in answers):
        notify("add --traced FILE.png to see what the eyes were shown.")
    if options.json:
        print(json.dumps(answers))
        return
    for answer in answers:
        shares = zip(answer["words"], answer["probabilities"], strict=True)
        guesses = ", ".join(f"{word} {share:.0%}" for word, share in shares)
        name = f"{answer['file']} {answer['place']}".strip()
        is_all_that_was_asked = len(answers) == 1 and [Path(answer["file"])] == list(map(Path, options.paths))
        line = _marked(guesses, answer)
        say(line if is_all_that_was_asked else f"{name}: {line}")


def _marked(text: str, answer: dict[str, Any]) -> str:
    return f"{text} (doubtful)" if answer["doubtful"] else text


def _write_traced(path: Path, drawings: list[Drawing], answers: list[dict[str, Any]], are_traced: bool) -> None:
    from pixo_ai.drawings.contact_sheet import SIDE, contact_sheet, page_of_sheets
    from pixo_ai.eyes.classifier import sheets

    captions = [
        (drawing.origin, _marked(f"{answer['words'][0]} {answer['probabilities'][0]:.0%}", answer))
        for drawing, answer in zip(drawings, answers, strict=False)
    ]
    if are_traced:
        page = contact_sheet([drawing.points for drawing in drawings], captions)
    else:
        page = page_of_sheets(sheets(drawings, size=SIDE, pictures=True), captions)
    with replacing(path) as temporary:
        page.save(temporary, "PNG")
    if len(answers) > len(drawings):
        notify(f"{path} shows the first {len(drawings)} of the {len(answers):,} drawings.")


def fetch(options: Namespace) -> None:
    from pixo_ai.drawings.fetch import Fetcher, fetched_folder

    folder = options.out or fetched_folder()
    timeout = check_number("--timeout", options.timeout, 0.001)
    files = Fetcher(folder, options.count, options.url, options.workers, timeout).fetch(options.words)
    if options.out:
        use = f"data=folder data.path={folder}"
    elif options.words:
        use = "data=quickdraw with data.words=[...]"
    else:
        use = "data=quickdraw"
    say(f"{len(files)} words, {sum(map(os.path.getsize, files)) / 1e6:.1f} MB, in {folder}. Use them as {use}.")
