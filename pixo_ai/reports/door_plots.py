"""What the eyes make of partly hidden drawings."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from pixo_ai.core.intervals import mean_share, wilson
from pixo_ai.drawings.doors import ALL_DOORS, DOORS, LETTERS, VIEWS, door_letters
from pixo_ai.drawings.drawing import pack_together, points_of_any
from pixo_ai.drawings.render import cover, render
from pixo_ai.eyes import measures as reveal
from pixo_ai.eyes.calibration import calibration_error, reliability
from pixo_ai.eyes.classifier import Classifier
from pixo_ai.eyes.deck import Deck
from pixo_ai.harness.results import Row, interval
from pixo_ai.reports.pages import short
from pixo_ai.reports.style import COLOURS, GREY, LINES, MARKERS, error_bars, in_percent, panels, styled

CORNERS = ("top left", "top right", "bottom left", "bottom right")


def sample(deck: Deck) -> str:
    return f"{len(deck):,} drawings of {len(deck.words)} words, {deck.about['split']}"


def _curves(axes: Any, first: int, curves: dict[str, np.ndarray]) -> None:
    for marker, (name, values) in zip(MARKERS, curves.items(), strict=False):
        bars = error_bars([mean_share(column) for column in values.T])
        axes.errorbar(range(first, DOORS + 1), *bars, marker=marker, markersize=4, capsize=2, label=name)
    axes.set(xlabel="Doors open", xticks=range(first, DOORS + 1), ylim=(0, 1))
    in_percent(axes.yaxis)
    axes.legend(loc="lower right")


@styled
def accuracy_by_doors(deck: Deck) -> Figure:
    """Top-1 and top-5 accuracy by the number of open doors, with 95% intervals.

    Args:
        deck: What `load_deck` gives.
    """
    figure, axes = panels(f"Accuracy against open doors\n{sample(deck)}; 95% intervals")
    _curves(axes, 0, {"top-1": reveal.by_open_count(deck), "top-5": reveal.by_open_count(deck, 5)})
    axes.set_ylabel("Accuracy, mean over the views")
    return figure


@styled
def opening_orders(deck: Deck, train_deck: Deck) -> Figure:
    """Accuracy as doors open in a random, a fixed, an adaptive and the best possible order.

    Args:
        deck: What `load_deck` gives.
        train_deck: Another deck, on which the fixed and the adaptive order are chosen.
    """
    figure, axes = panels(f"Orders of opening, chosen on {train_deck.about['split']}\n{sample(deck)}; 95% intervals")
    _curves(axes, 1, reveal.opening_orders(deck, train_deck))
    axes.set_ylabel("Top-1 accuracy")
    return figure


@styled
def lattice(deck: Deck) -> Figure:
    """The top-1 accuracy of each of the 16 sets of doors, linked to those with one more door open.

    Args:
        deck: What `load_deck` gives.
    """
    figure, axes = panels(
        f"Top-1 accuracy of all 16 views; grey doors are closed\n{sample(deck)}; 95% intervals", 6.4, 6
    )
    figures = reveal.by_view(deck)
    places: dict[int, tuple[float, float]] = {}
    for count in range(DOORS + 1):
        views = np.flatnonzero(count == reveal.OPEN_COUNT).tolist()
        places |= {view: (1.9 * (place - (len(views) - 1) / 2), 2.1 * count) for place, view in enumerate(views)}
    for view, (x, y) in places.items():
        for door in range(DOORS):
            is_open = view >> door & 1
            if not is_open:
                above = places[view | 1 << door]
                axes.plot([x, above[0]], [y + 0.4, above[1] - 1.05], color="#d5d5d5", linewidth=0.7, zorder=0)
            corner = (x + 0.4 * (door % 2 - 1), y - 0.4 * (door // 2))
            axes.add_patch(
                Rectangle(
                    corner, 0.4, 0.4, facecolor="white" if is_open else "#999999", edgecolor="black", linewidth=0.6
                )
            )
        text = interval(figures[str(view)], "top1").replace(" (", "\n(")
        axes.text(x, y - 0.48, text, ha="center", va="top", fontsize=8)
    axes.set(aspect="equal", ylim=(-1.2, 9))
    axes.axis("off")
    return figure


@styled
def shapley(deck: Deck) -> Figure:
    """What each door adds to top-1 accuracy, averaged over all orders of opening.

    Args:
        deck: What `load_deck` gives.
    """
    figure, axes = panels(f"What each quadrant adds to top-1 accuracy\n{sample(deck)}; 95% intervals")
    values, errors = error_bars([[100 * end for end in door] for door in reveal.shapley(deck)])
    names = [f"{letter}\n{corner}" for letter, corner in zip(LETTERS, CORNERS, strict=True)]
    axes.bar_label(axes.bar(names, values, yerr=errors, capsize=3, width=0.6), fmt="%.1f", padding=2)
    axes.set(xlabel="Door", ylabel="Shapley value, in points")
    axes.margins(y=0.12)
    return figure


@styled
def confusions(deck: Deck, view: int = ALL_DOORS) -> Figure:
    """The commonest pairs of a true word and a wrong one.

    Args:
        deck: What `load_deck` gives.
        view: The open doors, as a number: P is 1, I 2, X 4 and O 8.
    """
    figure, axes = panels(f"The commonest mistakes with {door_letters(view)} open\n{sample(deck)}", height=3.6)
    found = reveal.confusions(deck, view)[::-1]
    axes.barh(
        range(len(found)),
        [count for *_, count in found],
        tick_label=[f"{short(true)} → {short(said)}" for true, said, _ in found] or None,
    )
    axes.set(xlabel="Drawings", ylabel="True word → word said")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


@styled
def reliability_diagrams(deck: Deck) -> Figure:
    """For each set of doors, how often the best word is right against the confidence in it.

    Args:
        deck: What `load_deck` gives.
    """
    figure, grid = panels(
        f"Reliability of each view, in 15 bins\n{sample(deck)}; 95% intervals", 8, 5.4, 3, 5, sharex=True, sharey=True
    )
    for axes, view in zip(grid.flat, sorted(range(1, VIEWS), key=int.bit_count), strict=True):
        confidence, right = deck.top_probabilities[:, view, 0], reveal.is_named(deck)[:, view]
        counts, stated, accuracy = reliability(confidence, right)
        bars = error_bars([(rate, *wilson(rate, count)) for rate, count in zip(accuracy, counts, strict=True)])
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle="--")
        axes.errorbar(stated, *bars, marker="o", markersize=2, linewidth=1)
        axes.set_title(f"{door_letters(view)}: error {calibration_error(confidence, right):.3f}", fontsize=8)
    figure.supxlabel("Confidence in the best word", fontsize=9)
    figure.supylabel("Share named rightly", fontsize=9)
    return figure


@styled
def one_drawing(eyes: Classifier, drawing: Any, doors: int, title: str = "", most: int = 6) -> Figure:
    """A drawing behind its doors, beside the words that the eyes like best.

    Args:
        eyes: What `load_classifier` gives.
        drawing: One of `read_drawings`, or a list of strokes.
        doors: The open doors, as a number: P is 1, I 2, X 4 and O 8.
        title: Of the figure.
        most: How many words to show.
    """
    figure, (left, right) = panels(title, 6.4, 2.8, columns=2, width_ratios=(2, 3))
    left.imshow(
        cover(render(*pack_together([points_of_any(drawing)]), 192, pen=0.015)[0], doors), cmap="gray", vmin=0, vmax=255
    )
    left.set(xticks=[], yticks=[], xlabel=f"Open: {door_letters(doors) or 'none'}")
    left.spines[:].set_visible(True)
    beliefs = eyes.predict([drawing], doors)[0]
    best = np.argsort(-beliefs, kind="stable")[:most][::-1]
    right.barh([short(eyes.words[word]) for word in best], beliefs[best], color=COLOURS[0])
    right.set(xlabel="The eyes' belief", xlim=(0, 1))
    in_percent(right.xaxis)
    return figure


def _style(number: int) -> dict[str, object]:
    line = LINES[number // len(COLOURS) % len(LINES)]
    return {"marker": MARKERS[number % len(MARKERS)], "linestyle": line, "markersize": 4, "capsize": 2}


@styled
def accuracy_by_share(results: Row) -> Figure:
    """Top-1 accuracy against the share uncovered for each of a run's eyes, and their paired differences.

    Args:
        results: Of a run of `reveal`.
    """
    curves: dict[str, list[Row]] = {}
    gaps: dict[str, list[Row]] = {}
    for row in results["uncovered"]:
        curves.setdefault(row["eyes"], []).append(row)
    for row in results["eyes_differences"]:
        if "share" in row and row["eyes"] == next(iter(curves)):
            gaps.setdefault(row["other"], []).append(row)
    sample = f"{results['uncovered'][0]['n']:,} drawings of {results['words']} words, {results['split']}"
    title = f"Accuracy against the share uncovered, {short(results['pattern'])}\n{sample}; 95% intervals"
    figure, grid = panels(title, 8.4 if gaps else 5.6, columns=2 if gaps else 1, squeeze=False)
    for number, (name, rows) in enumerate(curves.items()):
        shares = [row["share"] for row in rows]
        style = _style(number) | {"color": COLOURS[number % len(COLOURS)]}
        bars = error_bars([(row["top1"], row["low"], row["high"]) for row in rows])
        grid[0, 0].errorbar(shares, *bars, label=short(name), **style)
        if name in gaps:
            bars = error_bars([[100 * row[key] for key in ("difference", "low", "high")] for row in gaps[name]])
            grid[0, 1].errorbar(shares, *bars, label=f"minus {short(name)}", **style)
    grid[0, 0].set(ylabel="Top-1 accuracy", ylim=(0, 1))
    in_percent(grid[0, 0].yaxis)
    if gaps:
        grid[0, 1].axhline(0, color=GREY, linewidth=0.7)
        grid[0, 1].set_ylabel(f"{short(next(iter(curves)), 20)}'s lead, in points")
    for axes in grid.flat:
        axes.set(xlabel="Share uncovered", xlim=(0, 1.03))
        in_percent(axes.xaxis)
        axes.legend()
    return figure
