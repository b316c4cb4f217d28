"""A source's drawings, read once into memory-mapped files in the cache, and then streamed from there."""

import hashlib
import json
import struct
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.cache import cached
from pixo_ai.core.errors import PixoError, check_choice, notify
from pixo_ai.core.files import stamp
from pixo_ai.drawings.known import split_of_drawing
from pixo_ai.drawings.makers import MAKERS
from pixo_ai.drawings.own_splits import split_of_file
from pixo_ai.drawings.reader import Reader, key_of
from pixo_ai.drawings.render import SHEET, render
from pixo_ai.drawings.source import BY_FOLDERS, BY_IDS, QUICKDRAW, Source
from pixo_ai.drawings.splits import ALL, SPLITS, split_of
from pixo_ai.drawings.words import word_key

READER_VERSION = 6  # raise it whenever some file comes to be read differently
ENTRY = np.dtype([("points", "<i8", 2), ("id", "<i8", 2), ("key", "<i8"), ("word", "<i4"), ("split", "u1")])
PACKED_ENTRY = struct.Struct("<5qiB")
PICTURE_SPAN = np.dtype([("row", "<i8"), ("first", "<i8"), ("end", "<i8")])  # only for the drawings that have one
PACKED_PICTURE_SPAN = struct.Struct("<3q")


class Collection:
    """Drawings are numbered in the order read; `rows` gives them in an order that no file name or layout changes."""

    pictures_hash: str | None = None  # None if no drawing came as a picture
    split_by = BY_IDS

    def __init__(self, folder: Path) -> None:
        about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
        self.origins: dict[str, str] = about["origins"]
        self.words = tuple(sorted(about["words"], key=word_key))
        self.hash: str = about["hash"]
        self.hash_by_ids: str = about["hash_by_ids"]  # as if ids alone had decided the splits
        self.has_ids: bool = about["has_ids"]
        self.notices: list[str] = about["notices"]
        self.points = np.asarray(np.memmap(folder / "points", np.uint8, "r")).reshape(-1, 3)
        self._ids = np.memmap(folder / "ids", np.uint8, "r")
        self._entries = np.asarray(np.memmap(folder / "entries", ENTRY, "r"))
        self.split_by = about["split_by"]
        self.pictures_hash = about["pictures_hash"]
        if self.pictures_hash:
            self._pictures = np.memmap(folder / "pictures", np.uint8, "r")
            self._picture_spans = np.fromfile(folder / "picture_spans", PICTURE_SPAN)
        place = {word: index for index, word in enumerate(self.words)}
        self._word_numbers = np.array([place[word] for word in about["words"]], np.int32)

    def __len__(self) -> int:
        return len(self._entries)

    def rows(self, split: str) -> np.ndarray:
        """The drawings of a split, sorted by word."""
        check_choice("split", split, [*SPLITS, ALL])
        rows = np.arange(len(self)) if split == ALL else np.flatnonzero(self._entries["split"] == SPLITS.index(split))
        return rows[np.lexsort((self._entries["key"][rows], self.word(rows)))]

    def word(self, rows: np.ndarray) -> np.ndarray:
        return self._word_numbers[self._entries["word"][rows]]

    def spans(self, rows: np.ndarray) -> np.ndarray:
        return self._entries["points"][rows]

    def ids(self, rows: np.ndarray) -> tuple[str, ...]:
        return tuple(self._ids[first:end].tobytes().decode() for first, end in self._entries["id"][rows])

    def sheets(self, rows: np.ndarray, size: int = SHEET) -> np.ndarray:
        return render(self.points, self.spans(rows), size)

    def pictures(self, rows: np.ndarray) -> list[bytes]:
        """The `Drawing.picture` of each."""
        if not self.pictures_hash:
            return [b""] * len(rows)
        spans = self._picture_spans
        nearest = spans[np.searchsorted(spans["row"], rows).clip(max=len(spans) - 1)]
        return [
            self._pictures[span["first"] : span["end"]].tobytes() if span["row"] == row else b""
            for row, span in zip(rows, nearest, strict=True)
        ]


def load_collection(source: Source) -> Collection:
    """A source's drawings, from the cache if they are there and whole, and else read into it."""
    if source.kind in MAKERS:
        return MAKERS[source.kind](source)
    while True:
        reader = Reader(source)
        try:
            return _cached(reader)
        except (PixoError, FileNotFoundError):
            if source.name != QUICKDRAW or all(path.exists() for path in reader.files):
                raise  # else another process has just replaced a download by a longer one


def _cached(reader: Reader) -> Collection:
    files = [(str(file.path.resolve()), file.word, stamp(file.path)) for file in reader.listing.files]
    side_files = [(str(path), stamp(path)) for path in reader.listing.side_files()]
    made_of = (READER_VERSION, asdict(reader.source), files, side_files, len(reader.listing.others))
    collection = Collection(cached("drawings", made_of, partial(_write, reader)))
    if not reader.counts:  # else the files were read just now, and the reader has given its notices
        for notice in collection.notices:
            notify(notice)
    return collection


def _as_number(content: bytes) -> int:
    """A hash to add to others, so that the order of the files does not matter."""
    return int.from_bytes(hashlib.blake2b(content, digest_size=16).digest(), "big")


def _write(reader: Reader, folder: Path) -> None:
    source = reader.source
    words: dict[str, int] = {}
    has_ids = True
    point_count = id_bytes = digest = moved = pictures_digest = splits_digest = 0
    with (
        (folder / "points").open("wb") as points,
        (folder / "ids").open("wb") as ids,
        (folder / "entries").open("wb") as entries,
        (folder / "pictures").open("wb") as pictures,
        (folder / "picture_spans").open("wb") as picture_spans,
    ):
        for row, drawing in enumerate(reader):
            content = drawing.points.tobytes()
            key_id = drawing.key_id.encode()
            key = key_of(drawing)
            spans = (point_count, point_count + len(drawing.points), id_bytes, id_bytes + len(key_id))
            word = words.setdefault(drawing.word, len(words))
            if source.split_by == BY_FOLDERS:
                split = split_of_file(Path(drawing.file), Path(source.name))
                splits_digest += _as_number(f"{key} {split}".encode())
            else:
                split = split_of_drawing(drawing.key_id, drawing.points)
                moved += split != split_of(drawing.key_id)
            entries.write(PACKED_ENTRY.pack(*spans, key, word, split))
            points.write(content)
            ids.write(key_id)
            point_count += len(drawing.points)
            id_bytes += len(key_id)
            has_ids &= drawing.has_id
            digest += _as_number(str(key).encode() + content)
            if picture := drawing.picture:
                picture_spans.write(PACKED_PICTURE_SPAN.pack(row, pictures.tell(), pictures.tell() + len(picture)))
                pictures.write(picture)
                pictures_digest += _as_number(str(key).encode() + picture)
    if not words:
        raise PixoError(f"{reader.source.name} holds no usable drawing. Run `pixo inspect` on it to see what it has.")
    about = {"words": list(words), "origins": reader.origins, "has_ids": has_ids, "hash_by_ids": fingerprint(digest)}
    resplit = splits_digest or moved
    about["hash"] = fingerprint(digest, resplit) if resplit else about["hash_by_ids"]
    about["pictures_hash"] = fingerprint(pictures_digest) if pictures_digest else None
    about["split_by"] = source.split_by
    if moved:
        reader.notices.append(
            f"{moved:,} drawings of {reader.source.name} are known to the shipped models by their strokes, under other "
            "ids. They keep the splits that they had for those models."
        )
        notify(reader.notices[-1])
    (folder / "about.json").write_text(json.dumps({**about, "notices": reader.notices}), encoding="utf-8")
