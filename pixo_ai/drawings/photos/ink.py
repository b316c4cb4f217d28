"""Ink is what differs from the paper in any colour: a line of any pen, or an area."""

import numpy as np
from scipy import ndimage

from pixo_ai.drawings.photos import light
from pixo_ai.drawings.photos.light import blots_with, darkness, grown, long_blots, pen_darkness, pen_width, shrunk
from pixo_ai.drawings.photos.ruling import Ruling

RIM = 0.06  # a band along the sheet's edge, as a share of the longer side
SHORTEST_GREY, SHORTEST_COLOURED = 0.08, 0.035  # likewise, of a pale line. A JPEG has pale specks beside dark ones
# All are shares of the paper's light.
FAINTEST_PEN = 0.05
PALEST_PEN = 0.14  # beside a darker one
PALEST_AREA, GREY_AREA = 0.1, 0.25  # an area with no colour must be darker, or it may be a shadow
LEAST_COLOUR = 0.1  # between the colours of which an area takes most and least


class Ink:
    """The marks on a sheet.

    Args:
        colours: The sheet as RGB.
        inside: Which pixels are paper.
        in_grey: Its `darkness`.
        ruling: What is printed on it.
        side: The longer side of the picture.

    Attributes:
        mask: The lines and areas.
        marked: The same, with what is much paler than the ink right beside it.
        dark: How much light each pixel's ink takes away, and 1 in an area.
        pen: That of the darkest pen.
        paper: RGB of the sheet without any ink.
    """

    def __init__(
        self, colours: np.ndarray, inside: np.ndarray, in_grey: np.ndarray, ruling: Ruling | None, side: int
    ) -> None:
        self.colours, self.inside, self.ruling, self.side = colours, inside, ruling, side
        self.ground = light.without_ink(np.where(inside[..., None], colours, 0))
        self.paper = light.paper_under(self.ground, inside)
        self.middle = shrunk(inside, RIM * side)
        self.dark, is_coloured = self._darkness(in_grey)
        self.pen = pen_darkness(self.dark * self.middle)
        # A dark pen does not hide a pale one, unless the paper has marks of its own that are as dark.
        self.palest = min(0.5 * self.pen, max(PALEST_PEN, 2 * light.texture_of(in_grey, inside)))
        above_ruling = min(1.2 * ruling.level, 0.55 * self.pen) if ruling else 0
        self.marked = self.dark > max(0.7 * self.palest, above_ruling, FAINTEST_PEN / 2)
        lines = self._lines(is_coloured)
        depth = self._depth_of_areas()
        areas = self._stands_out(depth)
        self.mask, self.marked = lines | areas, self.marked | (depth > 0)
        self.dark = np.where(areas, 1, self.dark)

    def _darkness(self, in_grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """In grey, or else in the colour that shows the ink much better. Also where that is."""
        in_colour = np.maximum.reduce(
            [light.share_lost(self.colours[..., one], self.ground[..., one], self.inside) for one in range(3)]
        )
        printed = self.ruling.darkness if self.ruling else np.zeros_like(in_grey)
        is_coloured = in_colour > 1.3 * in_grey + 0.04 + grown(printed, 2)
        if self.ruling:
            in_grey = np.where(in_grey > 1.2 * printed + 0.03, in_grey, 0)
        return np.where(is_coloured, in_colour, in_grey), is_coloured

    def _stands_out(self, dark: np.ndarray) -> np.ndarray:
        """A line ends where it has about half its own darkness, whatever other pens there are."""
        return np.asarray(dark > 0.45 * grown(dark, self.side / 100))

    def _lines(self, is_coloured: np.ndarray) -> np.ndarray:
        # The corner of a shadow is narrow enough to pass for ink, but it is short, grey, and not as sharp as a pen.
        width = pen_width((self.dark > 0.65 * self.pen) & self.middle)
        sharp = darkness(light.grey_of(self.colours), self.inside, 2 * width + 4)
        lines = self.marked & self._stands_out(self.dark)
        is_sure = (self.dark > 0.5 * self.pen) & ((sharp > 0.5 * self.pen) | is_coloured)
        is_long = long_blots(lines, SHORTEST_GREY * self.side)
        is_long |= is_coloured & long_blots(lines, SHORTEST_COLOURED * self.side)
        lines = blots_with(lines, is_sure | is_long & (self.dark > self.palest))
        if not self.ruling:
            return lines
        length = int(RIM * self.side) | 1  # scraps of the ruling are short, and lie wholly on its lines
        is_long = ndimage.minimum_filter1d(lines, length, 0) | ndimage.minimum_filter1d(lines, length, 1)
        return blots_with(lines, is_long | ~grown(self.ruling.darkness > self.ruling.level / 3, 1))

    def _depth_of_areas(self) -> np.ndarray:
        """The darkness of what is wider than a pen."""
        depths = np.moveaxis((self.paper - self.ground) / (self.paper + 8), 2, 0)
        most, least = np.maximum.reduce(list(depths)), np.minimum.reduce(list(depths))
        areas = (most > PALEST_AREA) & self.inside
        if areas.any():
            is_deep = (most > GREY_AREA) & ~blots_with(areas, ~shrunk(self.inside, 4))
            areas = blots_with(areas, is_deep | (most - least > LEAST_COLOUR))
        return np.where(areas, most, 0)
