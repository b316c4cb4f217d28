"""What the eyes make of partly hidden drawings."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from pixo_ai.decks.deck import Deck
from pixo_ai.game.rules import ALL_DOORS, DOORS, LETTERS, VIEWS, door_letters
from pixo_ai.sketches.drawing import pack_together, points_of_any
from pixo_ai.sketches.render import cover, render
from pixo_ai.views.style import COLOURS, GREY, MARKERS, in_percent, panels, short, styled
from pixo_ai.vision import reveal
from pixo_ai.vision.calibration import calibration_error, reliability
from pixo_ai.vision.classifier import Classifier

CORNERS = ("top left", "top right", "bottom left", "bottom right")


def sample(deck: Deck) -> str:
    return f"{len(deck):,} drawings of {len(deck.words)} words, {deck.about['split']}"


def _curves(axes: Any, first: int, curves: dict[str, np.ndarray]) -> None:
    for marker, (name, values) in zip(MARKERS, curves.items(), strict=False):
        axes.errorbar(
            range(first, DOORS + 1), *reveal.mean_and_error(values), marker=marker, markersize=4, capsize=2, label=name
        )
    axes.set(xlabel="Doors open", xticks=range(first, DOORS + 1), ylim=(0, 1))
    in_percent(axes.yaxis)
    axes.legend(loc="lower right")


@styled
def accuracy_by_doors(deck: Deck) -> Figure:
    figure, axes = panels(f"Accuracy against open doors\n{sample(deck)}; 95% intervals")
    _curves(axes, 0, {"top-1": reveal.by_open_count(deck), "top-5": reveal.by_open_count(deck, 5)})
    axes.set_ylabel("Accuracy, mean over the views")
    return figure


@styled
def opening_orders(deck: Deck, train_deck: Deck) -> Figure:
    figure, axes = panels(f"Orders of opening, chosen on play_train\n{sample(deck)}; 95% intervals")
    _curves(axes, 1, reveal.opening_orders(deck, train_deck))
    axes.set_ylabel("Top-1 accuracy")
    return figure


@styled
def lattice(deck: Deck) -> Figure:
    figure, axes = panels(
        f"Top-1 accuracy of all 16 views; grey doors are closed\n{sample(deck)}; ± is the 95% interval", 6.4, 5.4
    )
    accuracy, error = reveal.mean_and_error(reveal.is_named(deck))
    places: dict[int, tuple[float, float]] = {}
    for count in range(DOORS + 1):
        views = np.flatnonzero(count == reveal.OPEN_COUNT).tolist()
        places |= {view: (1.9 * (place - (len(views) - 1) / 2), 1.8 * count) for place, view in enumerate(views)}
    for view, (x, y) in places.items():
        for door in range(DOORS):
            is_open = view >> door & 1
            if not is_open:
                above = places[view | 1 << door]
                axes.plot([x, above[0]], [y + 0.4, above[1] - 0.75], color="#d5d5d5", linewidth=0.7, zorder=0)
            corner = (x + 0.4 * (door % 2 - 1), y - 0.4 * (door // 2))
            axes.add_patch(
                Rectangle(
                    corner, 0.4, 0.4, facecolor="white" if is_open else "#999999", edgecolor="black", linewidth=0.6
                )
            )
        axes.text(x, y - 0.48, f"{accuracy[view]:.1%} ±{100 * error[view]:.1f}", ha="center", va="top", fontsize=8)
    axes.set(aspect="equal", ylim=(-0.9, 7.8))
    axes.axis("off")
    return figure


@styled
def shapley(deck: Deck) -> Figure:
    figure, axes = panels(f"What each quadrant adds to top-1 accuracy\n{sample(deck)}; 95% intervals")
    values, errors = reveal.mean_and_error(100 * reveal.shapley_values(deck))
    names = [f"{letter}\n{corner}" for letter, corner in zip(LETTERS, CORNERS, strict=True)]
    axes.bar_label(axes.bar(names, values, yerr=errors, capsize=3, width=0.6), fmt="%.1f", padding=2)
    axes.set(xlabel="Door", ylabel="Shapley value, in points")
    axes.margins(y=0.12)
    return figure


@styled
def word_by_quadrant(deck: Deck, most: int = 28) -> Figure:
    accuracy = reveal.by_word(deck, reveal.is_named(deck)[:, 1 << np.arange(DOORS)])
    uneven = np.argsort(-np.nan_to_num(np.ptp(accuracy, axis=1), nan=-1), kind="stable")[
        : min(most, len(np.unique(deck.word)))
    ]
    words = uneven[np.argsort(accuracy[uneven].argmax(1), kind="stable")]
    figure, axes = panels(f"The words whose quadrants differ most\n{sample(deck)}", 4.8, 1.6 + 0.17 * len(words))
    in_percent(
        figure.colorbar(axes.imshow(accuracy[words], vmin=0, vmax=1, aspect="auto"), label="Top-1 accuracy").ax.yaxis
    )
    axes.set_yticks(range(len(words)), _counted(deck, words), fontsize=8)
    axes.set_xticks(range(DOORS), LETTERS)
    axes.set_xlabel("The one open door")
    return figure


def _counted(deck: Deck, words: np.ndarray) -> list[str]:
    return [f"{short(deck.words[word])} (n={np.sum(deck.word == word)})" for word in words]


@styled
def easy_and_hard_words(deck: Deck, most: int = 12) -> Figure:
    figure, both = panels(f"Picked from {sample(deck)}, so the extremes flatter", 8, 3.8, columns=2)
    accuracy, present = reveal.by_word(deck, reveal.by_open_count(deck)), np.unique(deck.word)
    orders = {"One door gives them away": accuracy[:, 1], "They need all four": accuracy[:, 4] - accuracy[:, 3]}
    for axes, (title, score) in zip(both, orders.items(), strict=True):
        words = present[np.argsort(score[present], kind="stable")[-most:]]
        for marker, count in zip(MARKERS, (1, 3, 4), strict=False):
            axes.plot(accuracy[words, count], range(len(words)), marker, markersize=5, label=f"{count} open")
        axes.set_yticks(range(len(words)), _counted(deck, words), fontsize=8)
        axes.set(title=title, xlabel="Top-1 accuracy", xlim=(-0.03, 1.03))
        in_percent(axes.xaxis)
    figure.legend(*both[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@styled
def confusions(deck: Deck, view: int = ALL_DOORS) -> Figure:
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
    figure, grid = panels(
        f"Reliability of each view, in 15 bins\n{sample(deck)}; 95% intervals", 8, 5.4, 3, 5, sharex=True, sharey=True
    )
    for axes, view in zip(grid.flat, sorted(range(1, VIEWS), key=int.bit_count), strict=True):
        confidence, right = deck.top_probabilities[:, view, 0], reveal.is_named(deck)[:, view]
        counts, stated, accuracy = reliability(confidence, right)
        low, high = np.array([reveal.wilson(rate, count) for rate, count in zip(accuracy, counts, strict=True)]).T
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle="--")
        axes.errorbar(
            stated, accuracy, np.abs([accuracy - low, high - accuracy]), marker="o", markersize=2, linewidth=1
        )
        axes.set_title(f"{door_letters(view)}: error {calibration_error(confidence, right):.3f}", fontsize=8)
    figure.supxlabel("Confidence in the best word", fontsize=9)
    figure.supylabel("Share named rightly", fontsize=9)
    return figure


@styled
def one_drawing(eyes: Classifier, drawing: Any, doors: int, title: str = "", most: int = 6) -> Figure:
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
