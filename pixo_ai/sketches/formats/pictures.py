"""Pictures, in any form that Pillow opens."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from pixo_ai.sketches.drawing import DataError, Drawing, content_id
from pixo_ai.sketches.tracing import trace

MAX_PIXELS = 50_000_000
MAX_FRAMES, MAX_PIXELS_IN_FRAMES = 2000, 2_000_000_000
LEAST_CONTRAST = 24
SMALLEST_PHOTO = 160  # pixels; a smaller picture is taken as it is
WORKING_SIDE = 800
# EPS is a program, which Pillow would hand to Ghostscript. The others it names, but cannot decode.
NOT_OPENED = ("EPS", "BUFR", "GRIB", "HDF5", "MPEG", "WMF", "IPTC")
LAST_FRAME = "it is an animation, and its last frame was read"
TOO_LARGE = (
    f"the picture has over {MAX_PIXELS:,} pixels, {MAX_FRAMES:,} frames or {MAX_PIXELS_IN_FRAMES:,} pixels in all its "
    "frames, which are the limits. Scale it down."
)


@cache
def picture_formats() -> dict[str, str]:
    """Pillow's name for the format of each suffix that we open."""
    known = Image.registered_extensions()
    return {suffix: name for suffix, name in known.items() if name in Image.OPEN and name not in NOT_OPENED}


@contextmanager
def _decoding(if_no_picture: DataError | None = None) -> Iterator[None]:
    damaged = DataError("the picture is cut off or damaged. Save it again, as PNG or JPEG.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except DataError:
        raise
    except UnidentifiedImageError:
        raise if_no_picture or damaged from None
    except Image.DecompressionBombError:
        raise DataError(TOO_LARGE) from None
    except (OSError, SyntaxError, ValueError, TypeError, LookupError, EOFError, RuntimeError, struct.error):
        raise damaged from None


def read_pictures(stream: IO[bytes], word: str, if_no_picture: DataError | None = None) -> Iterator[Drawing]:
    """The drawing in a picture, or one for each page of a TIFF."""
    with _decoding(if_no_picture):
        formats = set(picture_formats().values())
        picture = Image.open(stream, formats=[name for name in Image.ID if name in formats])
        frames = getattr(picture, "n_frames", 1) if picture.format in ("GIF", "PNG", "WEBP", "TIFF") else 1
    if frames > MAX_FRAMES or frames * picture.width * picture.height > MAX_PIXELS_IN_FRAMES:
        raise DataError(TOO_LARGE)
    has_pages = picture.format == "TIFF" and frames > 1
    for frame in range(frames) if has_pages else [frames - 1]:
        with _decoding():
            if frames > 1:
                picture.seek(frame)
            if picture.width * picture.height > MAX_PIXELS:
                raise DataError(TOO_LARGE)
            upright = ImageOps.exif_transpose(picture)
            grey = _flatten(upright)
            colours = _working_copy(upright, grey)
        drawing = drawing_from_grey(grey, word, f"page {frame + 1}" if has_pages else "", colours)
        drawing.notes += [LAST_FRAME] if frames > 1 and not has_pages else []
        drawing.is_heavy = grey.size > 64**2
        yield drawing


def _flatten(picture: Image.Image) -> np.ndarray:
    if picture.mode.startswith(("I", "F")):  # 16 bits or floats, which Pillow would clip
        values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0).clip(0)
        return (values / (values.max() or 1) * 255).astype(np.uint8)
    if picture.mode == "LAB":
        return np.asarray(picture.getchannel("L"))
    if not picture.has_transparency_data:
        return np.asarray(picture.convert("L"))
    grey, alpha = picture.convert("RGBA").convert("LA").split()
    solid = np.asarray(grey)[np.asarray(alpha) > np.asarray(alpha).max() // 2]
    if not len(solid):
        return np.zeros((1, 1), np.uint8)
    typical = int(np.median(solid))
    # Mostly see-through: what is solid is ink, and needs a contrasting ground. Otherwise it is the paper.
    is_ink = len(solid) < picture.width * picture.height / 2 and np.mean(abs(solid.astype(int) - typical) > 100) < 0.02
    ground = typical if not is_ink else 0 if typical > 127 else 255
    return np.asarray(Image.composite(grey, Image.new("L", picture.size, ground), alpha))


def _working_copy(picture: Image.Image, grey: np.ndarray) -> np.ndarray | None:
    """The picture as RGB, small enough to look for its sheet; None if it is too small or narrow to be a photo."""
    if min(picture.size) < max(SMALLEST_PHOTO, max(picture.size) / 5):
        return None
    has_colours = picture.mode in ("RGB", "RGBA", "P", "CMYK") and _is_opaque(picture)
    copy = picture.convert("RGB") if has_colours else Image.fromarray(grey)
    copy.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BILINEAR)
    return np.asarray(copy.convert("RGB"))


def _is_opaque(picture: Image.Image) -> bool:
    return not picture.has_transparency_data or picture.convert("RGBA").getchannel("A").getextrema()[0] == 255


def _trace_photo(ink: np.ndarray, colours: np.ndarray, notes: list[str]) -> np.ndarray:
    from pixo_ai.sketches.photos.cleaning import trace_photo

    return trace_photo(ink, colours, notes)


def drawing_from_grey(grey: np.ndarray, word: str, place: str, colours: np.ndarray | None = None) -> Drawing:
    """A drawing that is traced when its points are first needed. With `colours` it may be a photo."""
    paper = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1], grey[::7, ::7].ravel()]))
    is_dark_on_light = paper - grey.min() > grey.max() - paper
    ink = 255 - grey if is_dark_on_light else grey
    is_blank = int(grey.max()) - int(grey.min()) < LEAST_CONTRAST
    notes: list[str] = []
    make_points = partial(trace, ink) if colours is None else partial(_trace_photo, ink, colours, notes)
    return Drawing(word, content_id(ink), make_points, has_id=False, is_blank=is_blank, place=place, notes=notes)
