"""One look for every plot: safe for colour-blind readers, and fit for a paper as PDF or SVG."""

import base64
import io
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
LINES = ("-", "--", "-.", ":")
GREY = "#666666"
STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "image.cmap": "cividis",
    "text.parse_math": False,  # a dollar sign in a user's word stays a dollar sign
    "svg.hashsalt": "pixo",
}
Arguments = ParamSpec("Arguments")


class Plot(Figure):
    """A figure that a notebook shows without pyplot, and whose PDF embeds real fonts."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(STYLE | {"pdf.fonttype": 42}):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(content := io.BytesIO(), format="png", dpi=90)
        return content.getvalue()


def styled(plot: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @wraps(plot)
    def in_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with matplotlib.rc_context(STYLE):
            return plot(*arguments, **options)

    return in_style


def panels(
    title: str, width: float = 5.6, height: float = 3.4, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, Any]:
    figure = Plot((width, height), layout="constrained")
    figure.suptitle(title, fontsize=10)
    return figure, figure.subplots(rows, columns, **options)


def in_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1))


def error_bars(estimates: Sequence[Sequence[float]]) -> tuple[np.ndarray, np.ndarray]:
    """From `(value, low, high)` for each point: the values, and the two arms that Matplotlib's `errorbar` takes."""
    value, low, high = np.reshape(estimates, (-1, 3)).T
    return value, np.abs([value - low, high - value])


def is_empty(figure: Figure) -> bool:
    """Whether it has nothing but axes, their labels and guide lines. A guide line is not in the data's coordinates."""
    for axes in figure.axes:
        lines = [line.get_xydata() for line in axes.lines if line.get_transform() == axes.transData]
        marks = [*axes.images, *axes.patches, *axes.texts, *axes.tables]
        marks += [mark for mark in axes.collections if len(mark.get_paths())]
        if marks or any(np.isfinite(points).all(1).any() for points in lines):
            return False
    return not (figure.images or figure.artists)


def as_address(figure: Figure) -> str:
    """An SVG for an `img`, in which a browser runs nothing."""
    figure.savefig(content := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()
