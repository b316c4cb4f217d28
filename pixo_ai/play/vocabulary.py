"""Read a guess as people type it: with an article, in the plural, spaced otherwise, or by another name."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from pixo_ai.play.other_names import OTHER_NAMES
from pixo_ai.sketches.words import google_words, word_key

ARTICLE = re.compile(r"^(a|an|the|some) (?=\S)")
SPACING = re.compile(r"""[\s.,;:!?'"\u2018\u2019\u201c\u201d]""")
PLURAL_ENDINGS = (
    ("$", "s"),
    ("(s|x|z|ch|sh|o)$", r"\1es"),
    ("y$", "ies"),
    ("fe?$", "ves"),
    ("us$", "i"),
    ("man$", "men"),
    ("ouse$", "ice"),
    ("oo(t|th|se)$", r"ee\1"),
)
SINGULAR_ENDINGS = (("(?<![su])s$", ""), ("(ss|x|ch|sh)es$", r"\1"))
# A suggestion steers a guess, so it is given only for what looks like a slip of the keys.
NEAR, SHORTEST_SLIP = 0.8, 4


def bare(word: str) -> str:
    """The same for `The Eiffel Tower` and `eiffeltower`."""
    return SPACING.sub("", ARTICLE.sub("", word_key(word)))


def inflections(word: str) -> set[str]:
    return {re.sub(ending, other, bare(word)) for ending, other in (*PLURAL_ENDINGS, *SINGULAR_ENDINGS)}


def other_names(word: str) -> set[str]:
    names = OTHER_NAMES.get(google_words().get(word_key(word), word), ())
    return {form for name in names for form in (bare(name), *inflections(name))}


def index_of(words: Sequence[str], forms_of: Callable[[str], Iterable[str]]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for number, word in enumerate(words):
        for form in filter(None, forms_of(word)):
            index[form].add(number)
    return dict(index)


class Vocabulary:
    """The words of a game or a study. How a guess is read never depends on the hidden word."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.spelled = index_of(words, lambda word: [word_key(word)])
        self.bare = index_of(words, lambda word: [bare(word)])
        self.looser = [index_of(words, inflections), index_of(words, other_names)]

    def find(self, typed: str) -> int | None:
        """The number of the word that was meant. The strictest reading wins, and one that fits two words fails."""
        if typed in self.words:
            return self.words.index(typed)
        readings = [self.spelled.get(word_key(typed)), *(index.get(bare(typed)) for index in (self.bare, *self.looser))]
        numbers = next(filter(None, readings), set())
        return min(numbers) if len(numbers) == 1 else None

    def advice(self, typed: str) -> str:
        """What to tell somebody whose guess is not in the vocabulary."""
        is_slip = len(bare(typed)) >= SHORTEST_SLIP and word_key(typed) not in google_words()
        candidates = [form for form in self.bare if len(form) >= SHORTEST_SLIP]
        near = difflib.get_close_matches(bare(typed), candidates, 1, NEAR) if is_slip else []
        return f"Did you mean “{self.words[min(self.bare[near[0]])]}”?" if near else "Look in the list of words."
