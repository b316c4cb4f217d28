"""Google's `.bin` files."""

import os
import struct
from collections.abc import Iterator
from typing import IO

from pixo_ai.drawings.drawing import DataError, Drawing, NoDrawingError, check_points, drawing_of, pack_points

HEADER = struct.Struct("<Q2sbIH")  # key_id, country, recognized, time, strokes
BITMAP_BYTES = 28 * 28


class CutOffError(DataError):
    def __init__(self, count: int, whole_bytes: int) -> None:
        super().__init__(
            f"the file is cut off in drawing {count + 1}, which starts at byte {whole_bytes}. "
            "The download probably failed: delete the file and run `pixo fetch` again."
        )


def has_country(header: bytes) -> bool:
    """Whether a drawing's first bytes have a country's code where Google puts one."""
    return header[8:10].isalpha()


def holds_bare_bitmaps(stream: IO[bytes]) -> bool:
    """Whether a `.bin` file is 28x28 bitmaps without a header, and not Google's strokes."""
    header = stream.read(HEADER.size)
    is_googles = has_country(header) and header[10:11] in (b"\0", b"\1")
    is_whole = not is_googles and stream.seek(0, os.SEEK_END) % BITMAP_BYTES == 0
    stream.seek(0)
    if not is_whole:
        if header in (bytes(HEADER.size), b"\xff" * HEADER.size):
            raise NoDrawingError(
                f"this is not in Google's binary format. If it holds 28x28 bitmaps it is cut off, since its size is "
                f"no multiple of {BITMAP_BYTES}."
            )
        return False
    try:
        return any(drawing.is_blank for drawing in read_binary(stream, ""))
    except DataError:
        return True
    finally:
        stream.seek(0)


def read_binary(stream: IO[bytes], word: str) -> Iterator[Drawing]:
    """After each drawing, the stream stands at the start of the next."""
    count = position = 0

    def read(size: int) -> bytes:
        content = stream.read(size)
        if len(content) < size:
            raise CutOffError(count, position)
        return content

    while first_byte := stream.read(1):
        key_id, _, recognized, _, strokes = HEADER.unpack(first_byte + read(HEADER.size - 1))
        place = f"drawing {count + 1}"
        if recognized not in (0, 1) and not count:
            raise NoDrawingError("this is neither Google's binary format nor 28x28 bitmaps. Check the file.")
        if recognized not in (0, 1):
            raise DataError(
                f"{place}, byte {position}: this is not in Google's binary format. Download the file again."
            )
        xs, ys, starts = bytearray(), bytearray(), []
        for _ in range(strokes):
            points = int.from_bytes(read(2), "little")
            try:
                check_points(len(xs) + points)
            except DataError as error:
                raise DataError(f"{place}, byte {position}: {error}") from None
            if points:
                starts.append(len(xs))
                xs += read(points)
                ys += read(points)
        count, position = count + 1, position + HEADER.size + 2 * strokes + 2 * len(xs)
        yield drawing_of(word, str(key_id), pack_points(bytes(xs), bytes(ys), starts), bool(recognized), place)
