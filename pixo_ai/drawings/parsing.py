"""Tell what a file holds by its first bytes, and hand it to its parser."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import IO

from pixo_ai.core.text import NOT_TEXT, decode
from pixo_ai.drawings.class_names import ClassNames, no_class_names
from pixo_ai.drawings.drawing import DataError, Drawing, NoDrawingError
from pixo_ai.drawings.formats.binary import holds_bare_bitmaps, read_binary
from pixo_ai.drawings.formats.tables import read_csv, read_parquet
from pixo_ai.drawings.formats.text import read_json
from pixo_ai.drawings.trees import ARCHIVE, Allowance, head_of
from pixo_ai.drawings.words import is_google_word

KINDS = {".ndjson": "JSON", ".jsonl": "JSON", ".json": "JSON", ".excalidraw": "JSON", ".csv": "CSV", ".tsv": "CSV"}
KINDS |= {".parquet": "parquet", ".bin": "binary", ".npy": "NumPy", ".npz": "NumPy", ".svg": "SVG", ".svgz": "SVG"}
KINDS |= {".png": "picture", ".jpg": "picture", ".jpeg": "picture"}
FORMS = "JSON, ndjson, CSV, parquet, .bin, .npy, .npz, SVG, a picture that Pillow opens, or a zip or tar of these"
WEB_PAGE = re.compile(r"\s*<(!doctype|!--|html|head|body|\?xml|error)", re.IGNORECASE)
HTML = re.compile(r"<(!doctype html|html|head|body|error)\b", re.IGNORECASE)
OTHER_FORMS = {
    rb"%PDF": "a PDF. Save its pages as PNG",
    rb"....ftyp(hei|mif1)": "a HEIC photo. Save it as JPEG",
    rb"\x80[\x02-\x05][\x95(\]}c]": "a pickle, which could run code. Save its drawings as ndjson or .npy",
    rb"ARROW1|\xff\xff\xff\xff.{4}\x10": "an Arrow file. Save it with the dataset's to_parquet()",
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd": "an archive of a kind that we do not open. Unpack it",
}


def suffix_of(path: Path) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


@cache
def _picture_suffixes() -> frozenset[str]:
    from pixo_ai.drawings.formats.pictures import picture_formats

    return frozenset(picture_formats())


def kind_of(path: Path) -> str | None:
    """What a file's name says that it holds; None if that is nothing that we read."""
    if ARCHIVE.search(path.name):
        return "archive"
    suffix = suffix_of(path)
    return KINDS.get(suffix) or ("picture" if suffix and suffix in _picture_suffixes() else None)


def parse(
    stream: IO[bytes],
    suffix: str,
    word: str,
    class_names: ClassNames = no_class_names,
    allowance: Allowance | None = None,
) -> Iterator[Drawing]:
    """The drawings in a stream.

    Args:
        stream: A file's bytes, decompressed. It must be able to seek.
        suffix: The end of the file's name, which counts where its first bytes do not decide.
        word: The word of drawings that name none.
        class_names: The names of a column's class numbers.
        allowance: How far the file may still expand.
    """
    head = head_of(stream)
    allowance = allowance or Allowance()
    text = decode(head).lstrip()
    kind = kind_of(Path(f"file{suffix}"))
    is_svg = text.startswith("<") and not HTML.search(text) and (kind == "SVG" or "<svg" in text)
    if not is_svg:
        _refuse_failed_download(head, text, kind, word)
    if is_svg:
        from pixo_ai.drawings.formats.svg import read_svg

        yield read_svg(stream, word)
    elif head.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        from pixo_ai.drawings.formats.arrays import read_npy, read_npz

        yield from read_npz(stream, word, allowance) if head.startswith(b"PK") else read_npy(stream, word)
    elif head.startswith(b"PAR1"):
        yield from read_parquet(stream, word, class_names, allowance)
    elif head.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        yield from _read_pictures(stream, word)
    elif suffix == ".bin" and holds_bare_bitmaps(stream):
        from pixo_ai.drawings.formats.arrays import read_bare_bitmaps

        yield from read_bare_bitmaps(stream, word)
    elif suffix == ".bin":
        yield from read_binary(stream, word)
    elif kind in ("JSON", "CSV") and "\0" in text[:4]:  # as in UTF-16 without its byte-order mark
        raise DataError(NOT_TEXT)
    elif kind == "JSON" or text.startswith(("{", "[")):
        is_array = suffix in (".json", ".excalidraw") or text.startswith("[{")
        yield from read_json(stream, word, is_array, class_names)
    elif kind == "CSV" or re.match(r'[^\n\0]*[,;\t]"?drawing\b', text):
        yield from read_csv(stream, word, class_names)
    else:
        yield from _read_pictures(stream, word, _unknown_form(head, kind))


def _refuse_failed_download(head: bytes, text: str, kind: str | None, word: str) -> None:
    refetch = f'delete it and run `pixo fetch "{word}"`' if is_google_word(word) else "download it again"
    if not head:
        empty = NoDrawingError if kind in (None, "CSV") else DataError
        raise empty(f"the file is empty. If it was downloaded, that failed: {refetch}.")
    if kind and WEB_PAGE.match(text):
        raise DataError(f"this is an HTML page, not a {kind} file. The download probably failed: {refetch}.")
    if text.startswith("version https://git-lfs"):
        raise DataError(f"this is a Git LFS pointer, not a {kind or 'data'} file. Run `git lfs pull` to get it.")


def _unknown_form(head: bytes, kind: str | None) -> DataError:
    for magic, form in OTHER_FORMS.items():
        if re.match(magic, head, re.DOTALL):
            return NoDrawingError(f"this is {form}.")
    if kind:
        return DataError(f"this is not the {kind} file that its name says, or it is damaged. Give {FORMS}.")
    return NoDrawingError(f"this is an unknown form of file. Give {FORMS}.")


def _read_pictures(stream: IO[bytes], word: str, if_no_picture: DataError | None = None) -> Iterator[Drawing]:
    from pixo_ai.drawings.formats.pictures import read_pictures

    return read_pictures(stream, word, if_no_picture)
