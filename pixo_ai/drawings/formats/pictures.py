"""Pictures, in any form that Pillow opens."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import IO

import numpy as np
from PIL import Image, ImageFilter, ImageOps, UnidentifiedImageError

from pixo_ai.drawings.drawing import DataError, Drawing, content_id
from pixo_ai.drawings.tracing import trace
from pixo_ai.drawings.untraced import kept_picture

MAX_PIXELS = 50_000_000
MAX_FRAMES, MAX_PIXELS_IN_FRAMES = 2000, 2_000_000_000
LEAST_CONTRAST = 24
SMALLEST_PHOTO, SMALLEST_IN_COLOUR = 160, 48  # pixels; a smaller picture is taken as it is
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
            grey = _flatten(upright, "L")
            untraced = _flatten(upright, "RGB")
            colours = _working_copy(untraced) if _needs_a_closer_look(upright, grey) else None
        drawing = drawing_from_grey(grey, word, f"page {frame + 1}" if has_pages else "", colours)
        drawing.notes += [LAST_FRAME] if frames > 1 and not has_pages else []
        drawing.is_heavy = grey.size > 64**2
        drawing.make_picture = partial(kept_picture, untraced, is_lossy=picture.format in ("JPEG", "MPO"))
        yield drawing


def _flatten(picture: Image.Image, mode: str) -> np.ndarray:
    """The picture in grey or RGB, on a ground against which its ink shows."""
    if picture.mode.startswith(("I", "F")):  # 16 bits or floats, which Pillow would clip
        values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0).clip(0)
        picture = Image.fromarray((values / (values.max() or 1) * 255).astype(np.uint8))
    elif picture.mode == "LAB":
        picture = picture.getchannel("L")
    if not picture.has_transparency_data:
        return np.asarray(picture.convert(mode))
    picture = picture.convert("RGBA")
    grey, alpha = picture.convert("LA").split()
    solid = np.asarray(grey)[np.asarray(alpha) > np.asarray(alpha).max() // 2]
    if not len(solid):
        return np.asarray(Image.new(mode, (1, 1)))
    typical = int(np.median(solid))
    # Mostly see-through: what is solid is ink, and needs a contrasting ground. Otherwise it is the paper.
    is_mostly_clear = len(solid) < picture.width * picture.height / 2
    is_ink = is_mostly_clear and np.mean(abs(solid.astype(int) - typical) > 100) < 0.02
    ground = typical if not is_ink else 0 if typical > 127 else 255
    if mode == "RGB" and is_mostly_clear and _has_colour(picture):  # which was chosen to show on white
        ground = 255
    return np.asarray(Image.composite(picture.convert(mode), Image.new("L", picture.size, ground).convert(mode), alpha))


def _has_colour(picture: Image.Image) -> bool:
    if picture.mode not in ("RGB", "RGBA", "P", "CMYK"):
        return False
    small = picture.convert("RGBA").convert("RGBa").reduce(max(picture.size) // WORKING_SIDE + 1)
    return bool(np.ptp(np.asarray(small)[..., :3], axis=2).max() > LEAST_CONTRAST)


def _has_a_pale_pen(grey: np.ndarray) -> bool:
    contrast = np.abs(grey.astype(int) - np.median(grey))
    near_dark_ink = Image.fromarray((contrast > contrast.max() / 2).astype(np.uint8)).filter(ImageFilter.MaxFilter(5))
    return bool(np.count_nonzero((contrast > LEAST_CONTRAST) & (np.asarray(near_dark_ink) == 0)) > max(grey.shape) / 2)


def _needs_a_closer_look(picture: Image.Image, grey: np.ndarray) -> bool:
    """Whether it may be a photo, or have several pens. Any other has one ink on even paper."""
    shorter = min(picture.size)
    if shorter < max(SMALLEST_IN_COLOUR, max(picture.size) / 5):
        return False
    return shorter >= SMALLEST_PHOTO or _has_colour(picture) or _has_a_pale_pen(grey)


def _working_copy(colours: np.ndarray) -> np.ndarray:
    """In a size in which a sheet is quick to find, and a line is several pixels wide."""
    copy = Image.fromarray(colours)
    copy.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BILINEAR)
    if min(copy.size) < SMALLEST_PHOTO:
        copy = ImageOps.cover(copy, (2 * SMALLEST_PHOTO,) * 2)
    return np.asarray(copy)


def _trace_photo(ink: np.ndarray, colours: np.ndarray, notes: list[str]) -> np.ndarray:
    from pixo_ai.drawings.photos.cleaning import trace_photo

    return trace_photo(ink, colours, notes)


def drawing_from_grey(grey: np.ndarray, word: str, place: str, colours: np.ndarray | None = None) -> Drawing:
    """A drawing that is traced when its points are first needed. With `colours` it may be a photo."""
    paper = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1], grey[::7, ::7].ravel()]))
    is_dark_on_light = paper - grey.min() > grey.max() - paper
    ink = 255 - grey if is_dark_on_light else grey
    shown = [grey, *([] if colours is None else np.moveaxis(colours, 2, 0))]
    is_blank = all(np.ptp(one) < LEAST_CONTRAST for one in shown)
    notes: list[str] = []
    make_points = partial(trace, ink) if colours is None else partial(_trace_photo, ink, colours, notes)
    drawing = Drawing(word, content_id(ink), make_points, has_id=False, is_blank=is_blank, place=place, notes=notes)
    drawing.make_picture = partial(kept_picture, 255 - ink)  # Google's bitmaps are light on dark, and a sheet is not
    return drawing
