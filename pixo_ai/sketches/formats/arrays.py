"""NumPy files: 28x28 bitmaps, and Sketch-RNN's strokes."""

import lzma
import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.lib import format as npy

from pixo_ai.sketches.drawing import (
    MAX_COORDINATE,
    DataError,
    Drawing,
    check_points,
    drawing_of,
    fit_canvas,
    join_strokes,
)
from pixo_ai.sketches.formats.pickles import arrays_in
from pixo_ai.sketches.formats.pictures import drawing_from_grey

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
        for index, offsets in enumerate(arrays_in(_read_whole(stream)), 1):
            yield _from_offsets(offsets, word, f"{prefix}drawing {index}")
        return
    axes = [size for size in shape if size != 1]
    if dtype.kind in "iuf" and len(shape) == 3 and shape[-1] == 3 and shape[1] > 0 and shape[:2] != (SIDE, SIDE):
        drawings = _whole_array(stream, shape, is_fortran, dtype)
        yield from (_from_offsets(one, word, f"{prefix}drawing {index}") for index, one in enumerate(drawings, 1))
        return
    is_bitmaps = (len(axes) <= 2 and axes[-1:] == [SIDE * SIDE]) or (len(axes) <= 3 and axes[-2:] == [SIDE, SIDE])
    if dtype.kind not in "biuf" or not is_bitmaps or min(shape) < 0:
        raise DataError(
            f"{prefix}it holds {dtype} of shape {shape}. Save bitmaps as numbers of shape [n, 784] or [n, 28, 28]."
        )
    count, size = math.prod(shape) // SIDE**2, SIDE**2 * dtype.itemsize
    whole = _whole_array(stream, shape, True, dtype).reshape(count, SIDE * SIDE) if is_fortran else None
    for index in range(count):
        place = f"{prefix}row {index}"
        content = stream.read(size) if whole is None else whole[index].tobytes()
        if len(content) < size:
            raise DataError(f"the file is cut off in {place} of {count}. {AGAIN}")
        yield drawing_from_grey(_grey(np.frombuffer(content, dtype).reshape(SIDE, SIDE), place), word, place)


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


def _grey(bitmap: np.ndarray, place: str) -> np.ndarray:
    """0 to 255, whether the bitmap was saved so, as 0 to 1 or as -1 to 1."""
    values = bitmap.astype(np.float64)
    if not (np.abs(values) <= MAX_COORDINATE).all():
        raise DataError(f"{place}: the bitmap holds a value that is not a finite number. Mend or remove it.")
    return np.rint((values - values.min()) / (np.ptp(values) or 1) * 255).astype(np.uint8)


def _from_offsets(offsets: np.ndarray, word: str, place: str) -> Drawing:
    """Sketch-RNN's rows: a step in x, a step in y, and whether the pen lifts after it."""
    try:
        check_points(offsets.size // 3)
        if offsets.ndim != 2 or offsets.shape[1] != 3 or not (np.abs(offsets.astype(float)) <= MAX_COORDINATE).all():
            raise DataError(f"this is not a Sketch-RNN drawing, which has rows of three numbers. {AGAIN}")
    except DataError as error:
        raise DataError(f"{place}: {error}") from None
    offsets = offsets[: np.flatnonzero(offsets.any(1)).max(initial=-1) + 1]  # without its padding
    if not len(offsets):
        return drawing_of(word, None, np.zeros((0, 3), np.uint8), place=place)
    # The first step is taken from the drawing's first point, with the pen down.
    positions = np.cumsum(np.vstack([[0, 0], offsets[:, :2]]), axis=0, dtype=np.float64)
    strokes = [stroke for stroke in np.split(positions, np.flatnonzero(offsets[:, 2]) + 2) if len(stroke)]
    return drawing_of(word, None, join_strokes(fit_canvas(strokes)), place=place)


def read_npz(stream: IO[bytes], word: str) -> Iterator[Drawing]:
    try:
        with zipfile.ZipFile(stream) as archive:
            for member in archive.infolist():
                if not member.filename.endswith(".npy"):
                    raise DataError(
                        f"it is a zip archive that holds {member.filename[:80]!r}, not a NumPy file. Unpack it."
                    )
                with archive.open(member) as array:
                    yield from read_npy(array, word, f"{member.filename[:-4]}, ")
    except DataError:
        raise
    except (zipfile.BadZipFile, RuntimeError, ValueError, OSError, EOFError, OverflowError, zlib.error, lzma.LZMAError):
        raise DataError(f"the archive is cut off or damaged. {AGAIN}") from None
