"""The words that stand out. They are chosen on some drawings and shown on others."""

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.intervals import mean_share
from pixo_ai.drawings.doors import DOORS, LETTERS
from pixo_ai.eyes import measures as reveal
from pixo_ai.eyes.deck import Deck
from pixo_ai.reports.pages import short
from pixo_ai.reports.style import MARKERS, error_bars, in_percent, panels, styled


class Selection:
    """Drawings that choose words, and others that show them."""

    def __init__(self, deck: Deck, chosen_on: Deck | None) -> None:
        split = deck.about["split"]
        if chosen_on is None:
            self.chooser, self.shown = (deck.part(np.arange(start, len(deck), 2)) for start in (0, 1))
            self.caption = f"Chosen on half of {split}, and shown on the other half"
        else:
            self.chooser = chosen_on
            self.shown = deck
            self.caption = f"Chosen on {chosen_on.about['split']}, and shown on {split}"

    def best(self, scores: np.ndarray, most: int) -> tuple[list[int], list[int]]:
        """The words with the highest `scores` that both decks draw: their numbers in the chooser, and in the other."""
        shown = {self.shown.words[word]: word for word in np.unique(self.shown.word).tolist()}
        drawn = [word for word in np.unique(self.chooser.word).tolist() if self.chooser.words[word] in shown]
        chosen = sorted(drawn, key=lambda word: -scores[word])[:most]
        return chosen, [shown[self.chooser.words[word]] for word in chosen]

    def labels(self, words: list[int]) -> list[str]:
        return [f"{short(self.shown.words[word])} (n={np.sum(self.shown.word == word)})" for word in words]


def through_one_door(deck: Deck) -> np.ndarray:
    """`[words, doors]`: top-1 accuracy."""
    return reveal.by_word(deck, reveal.is_named(deck)[:, 1 << np.arange(DOORS)])


@styled
def word_by_quadrant(deck: Deck, most: int = 28, chosen_on: Deck | None = None) -> Figure:
    """Accuracy through each single door, for the words whose doors differ most.

    Args:
        deck: What `load_deck` gives.
        most: How many words to show.
        chosen_on: Another deck, to choose the words on. Words that were chosen on the drawings that show them would
            be the lucky ones, so by default half of `deck` chooses and the other half shows.
    """
    selection = Selection(deck, chosen_on)
    expected = through_one_door(selection.chooser)
    chosen, words = selection.best(np.ptp(expected, axis=1), most)
    words = [words[place] for place in np.argsort(expected[chosen].argmax(1), kind="stable")]
    figure, axes = panels(f"The words whose quadrants differ most\n{selection.caption}", 4.8, 1.6 + 0.17 * len(words))
    if words:
        picture = axes.imshow(through_one_door(selection.shown)[words], vmin=0, vmax=1, aspect="auto")
        in_percent(figure.colorbar(picture, label="Top-1 accuracy").ax.yaxis)
    axes.set_yticks(range(len(words)), selection.labels(words), fontsize=8)
    axes.set_xticks(range(DOORS), LETTERS)
    axes.set_xlabel("The one open door")
    return figure


@styled
def easy_and_hard_words(deck: Deck, most: int = 12, chosen_on: Deck | None = None) -> Figure:
    """The words that one door gives away, and those that gain most from the fourth, with 95% intervals.

    Args:
        deck: What `load_deck` gives.
        most: How many words to show.
        chosen_on: Another deck, to choose the words on. Words that were chosen on the drawings that show them would
            be the lucky ones, so by default half of `deck` chooses and the other half shows.
    """
    selection = Selection(deck, chosen_on)
    figure, both = panels(f"{selection.caption}; 95% intervals", 8, 4.6, columns=2)
    expected = reveal.by_word(selection.chooser, reveal.by_open_count(selection.chooser))
    scores = {"Easiest through one door": expected[:, 1], "Most helped by the fourth": expected[:, 4] - expected[:, 3]}
    shares = reveal.by_open_count(selection.shown)
    for axes, (title, score) in zip(both, scores.items(), strict=True):
        words = selection.best(score, most)[1]
        for marker, count, shift in zip(MARKERS, (1, 3, 4), (-0.22, 0, 0.22), strict=False):
            values, arms = error_bars([mean_share(shares[selection.shown.word == word, count]) for word in words])
            places = np.arange(len(words)) + shift
            axes.errorbar(values, places, xerr=arms, fmt=marker, markersize=4, linewidth=0.7, label=f"{count} open")
        axes.set_yticks(range(len(words)), selection.labels(words), fontsize=8)
        axes.set(title=title, xlabel="Top-1 accuracy", xlim=(-0.03, 1.03))
        axes.invert_yaxis()
        in_percent(axes.xaxis)
    figure.legend(*both[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
