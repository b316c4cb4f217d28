"""Find the data files in a folder, tell what each holds by its first bytes, and hand it to its parser."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.sketches.drawing import DataError, Drawing
from pixo_ai.sketches.formats.binary import read_binary
from pixo_ai.sketches.formats.text import read_json
from pixo_ai.sketches.words import google_words, spelling, word_in_name, word_key
from pixo_ai.store.text import encoding_of

KINDS = {".ndjson": "JSON", ".jsonl": "JSON", ".json": "JSON", ".bin": "binary", ".npy": "NumPy", ".npz": "NumPy"}
KINDS |= {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
PAPERWORK = re.compile(r"readme.*|licen[cs]e.*|thumbs\.db|desktop\.ini|.*\.(md|txt)", re.IGNORECASE)
WEB_PAGE = re.compile(r"\s*<(!doctype|!--|html|head|body|\?xml|error)", re.IGNORECASE)


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_our_record(path: Path) -> bool:
    """`pixo play` keeps games and studies beside the drawings that people made."""
    if path.suffix != ".jsonl" or not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(12).startswith((b'{"event": ', b'{"format": '))


def data_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise PixoError(f"there is no file or folder {path}. Check the path, or get drawings with `pixo fetch`.")

    def refuse(error: OSError) -> None:
        raise PixoError(f"cannot read {error.filename}: {error.strerror}. Check its permissions.")

    found, others, visited = [], [], set()
    for folder, folders, names in os.walk(path, onerror=refuse, followlinks=True):
        visited.add(os.path.realpath(folder))
        folders[:] = sorted(
            name
            for name in folders
            if (name == ".quickdrawcache" or not name.startswith((".", "__MACOSX")))
            and os.path.realpath(Path(folder, name)) not in visited
        )
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if suffix_of(file) in KINDS and not is_our_record(file):
                found.append(file)
            elif not PAPERWORK.fullmatch(file.name):
                others.append(file)
    if not found:
        raise PixoError(f"{path} holds no drawings. It needs files that end in {', '.join(KINDS)}, gzipped or not.")
    if others:
        notify(f"left out {len(others)} files of {path} that are in no form that we read, such as {others[0].name}.")
    return found


def word_of_file(path: Path) -> str:
    """The word that a file's name gives. A picture's is the name of its folder."""
    named = word_in_name(path)
    if KINDS.get(suffix_of(path)) not in ("PNG", "JPEG"):
        return named
    folder = spelling(path.absolute().parent.name.replace("_", " "))
    only_name_is_a_word = word_key(named) in google_words() and word_key(folder) not in google_words()
    return named if only_name_is_a_word or not folder else folder


def read_file(path: Path) -> Iterator[Drawing]:
    try:
        with ExitStack() as opened:
            stream: IO[bytes] = opened.enter_context(path.open("rb"))
            if _head(stream).startswith(b"\x1f\x8b\x08"):
                stream = cast(IO[bytes], opened.enter_context(gzip.open(stream)))
            yield from parse(stream, suffix_of(path), word_of_file(path))
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DataError(f"{path}: the compressed file is cut off or damaged. Download it again.") from None
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}. Check the file and its permissions.") from None


def _head(stream: IO[bytes]) -> bytes:
    head = stream.read(512)
    stream.seek(0)
    return head


def parse(stream: IO[bytes], suffix: str, word: str) -> Iterator[Drawing]:
    head = _head(stream)
    text = head.decode(encoding_of(head), errors="ignore")
    kind = KINDS.get(suffix, "data")
    refetch = f'delete it and run `pixo fetch "{word}"`' if word_key(word) in google_words() else "download it again"
    if not head:
        raise DataError(f"the file is empty. The download probably failed: {refetch}.")
    if WEB_PAGE.match(text):
        raise DataError(f"this is an HTML page, not a {kind} file. The download probably failed: {refetch}.")
    if text.startswith("version https://git-lfs"):
        raise DataError(f"this is a Git LFS pointer, not a {kind} file. Run `git lfs pull` to get the file itself.")
    if head.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        from pixo_ai.sketches.formats.arrays import read_npy, read_npz

        yield from read_npz(stream, word) if head.startswith(b"PK") else read_npy(stream, word)
    elif head.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        from pixo_ai.sketches.formats.pictures import read_picture

        yield read_picture(stream, word)
    elif suffix == ".bin":
        yield from read_binary(stream, word)
    elif kind == "JSON" or text.lstrip().startswith(("{", "[")):
        yield from read_json(stream, word, is_array=suffix == ".json" or text.lstrip().startswith("[{"))
    else:
        raise DataError(
            f"this is not a {kind} file that we can read. Give ndjson, JSON, .bin, .npy, .npz, PNG or JPEG."
        )
