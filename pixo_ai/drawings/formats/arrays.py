"""NumPy files: 28x28 bitmaps, and strokes as stroke-3 or stroke-5."""

import math
import tokenize
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from pixo_ai.drawings.drawing import MAX_COORDINATE, DataError, Drawing, NoDrawingError
from pixo_ai.drawings.formats.pen_rows import drawings_from_rows, has_pen_states
from pixo_ai.drawings.formats.pickles import arrays_in
from pixo_ai.drawings.formats.pictures import drawing_from_grey
from pixo_ai.drawings.trees import DAMAGED, PACKING_FAULTS, Allowance, open_zip, open_zipped
from pixo_ai.drawings.words import is_google_word

SIDE = 28
MAX_WHOLE = 512 * 2**20  # for what cannot be read a drawing at a time
AGAIN = "Download or save it again."


def read_npy(stream: IO[bytes], word: str, prefix: str = "") -> Iterator[Drawing]:
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(stream)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError, RecursionError, MemoryError):
        raise DataError(f"{prefix}its NumPy header is damaged or cut off. {AGAIN}") from None
    if dtype.hasobject:
        yield from _from_rows(arrays_in(_read_whole(stream)), word, prefix)
        return
    axes = [size for size in shape if size != 1]
    if dtype.kind in "iuf" and len(shape) in (2, 3) and shape[-1] in (3, 5) and shape[-2] > 0:
        array = _whole_array(stream, shape, is_fortran, dtype)
        tables = array.reshape(-1, *shape[-2:])
        if shape[:2] != (SIDE, SIDE) and len(tables) and has_pen_states(tables[0]):
            yield from _from_rows(tables, word, prefix)
            return
    is_bitmaps = (len(axes) <= 2 and axes[-1:] == [SIDE * SIDE]) or (len(axes) <= 3 and axes[-2:] == [SIDE, SIDE])
    if dtype.kind not in "biuf" or not is_bitmaps or min(shape) < 0:
        raise NoDrawingError(
            f"{prefix}it holds {dtype} of shape {shape}. Save bitmaps as numbers of shape [n, 784] or [n, 28, 28], or "
            "strokes as rows of [dx, dy, lift] or [dx, dy, down, lift, end], where the pen's states are 0 or 1."
        )
    count, size = math.prod(shape) // SIDE**2, SIDE**2 * dtype.itemsize
    whole = _whole_array(stream, shape, True, dtype).reshape(count, SIDE * SIDE) if is_fortran else None
    for index in range(count):
        place = f"{prefix}row {index}"
        content = stream.read(size) if whole is None else whole[index].tobytes()
        if len(content) < size:
            raise DataError(f"the file is cut off in {place} of {count}. {AGAIN}")
        yield drawing_from_bitmap(np.frombuffer(content, dtype), word, place)


def _from_rows(tables: Any, word: str, prefix: str) -> Iterator[Drawing]:
    return drawings_from_rows(tables, word, [f"{prefix}drawing {index + 1}" for index in range(len(tables))])


def _read_whole(stream: IO[bytes]) -> bytes:
    parts = []
    while part := stream.read(2**24):
        parts.append(part)
        if len(parts) * 2**24 > MAX_WHOLE:
            raise DataError(
                f"an array is over {MAX_WHOLE >> 20} MB, the limit for its kind. Split it into several files."
            )
    return b"".join(parts)


def _whole_array(stream: IO[bytes], shape: tuple[int, ...], is_fortran: bool, dtype: np.dtype) -> np.ndarray:
    content = _read_whole(stream)
    if min(shape) < 0 or len(content) != math.prod(shape) * dtype.itemsize:
        raise DataError(f"the file is cut off. {AGAIN}")
    return np.frombuffer(content, dtype).reshape(shape, order="F" if is_fortran else "C")


def drawing_from_bitmap(bitmap: np.ndarray, word: str, place: str) -> Drawing:
    """A 28x28 bitmap, whether it was saved as 0 to 255, as 0 to 1 or as -1 to 1."""
    values = bitmap.astype(np.float64).reshape(SIDE, SIDE)
    if not (np.abs(values) <= MAX_COORDINATE).all():
        raise DataError(f"{place or 'there'}: the bitmap holds a value that is not a finite number. Mend or remove it.")
    grey = np.rint((values - values.min()) / (np.ptp(values) or 1) * 255).astype(np.uint8)
    return drawing_from_grey(grey, word, place)


def read_bare_bitmaps(stream: IO[bytes], word: str) -> Iterator[Drawing]:
    """A byte for each pixel, and no header."""
    for index, content in enumerate(iter(lambda: stream.read(SIDE**2), b"")):
        yield drawing_from_bitmap(np.frombuffer(content, np.uint8), word, f"row {index}")


def read_npz(stream: IO[bytes], word: str, allowance: Allowance) -> Iterator[Drawing]:
    has_drawings = False
    try:
        with open_zip(stream) as archive:
            allowance.spend(sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                if not member.filename.endswith(".npy"):
                    raise NoDrawingError(f"it is an archive that holds {member.filename[:80]!r}. Unpack it.")
                name = member.filename.removesuffix(".npy")
                is_named = name != "train" and is_google_word(name) and not is_google_word(word)
                with open_zipped(archive, member) as array:
                    for drawing in read_npy(array, name if is_named else word, f"{name}, "):
                        drawing.word_from, has_drawings = "the array's name" if is_named else "", True
                        yield drawing
    except NoDrawingError as error:  # beside drawings it may be their labels, which must not be passed over
        raise DataError(str(error)) if has_drawings else error from None
    except PACKING_FAULTS:
        raise DataError(DAMAGED) from None
