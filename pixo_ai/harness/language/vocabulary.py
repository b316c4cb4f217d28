"""Read a guess as people type it: with an article, in the plural, spaced otherwise, or by another name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from pixo_ai.drawings.words import google_words, word_key
from pixo_ai.harness.language.other_names import OTHER_NAMES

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
SHORTEST_SLIP = 4
SHORTEST_WITH_TWO_SLIPS = 7


def bare(word: str) -> str:
    """The same for `The Eiffel Tower` and `eiffeltower`."""
    return SPACING.sub("", ARTICLE.sub("", word_key(word)))


def inflections(word: str, endings: Iterable[tuple[str, str]] = PLURAL_ENDINGS + SINGULAR_ENDINGS) -> set[str]:
    return {re.sub(ending, other, bare(word)) for ending, other in endings}


def other_names(word: str) -> set[str]:
    """With their plurals alone, since one "glass" is not a pair of glasses."""
    names = OTHER_NAMES.get(google_words().get(word_key(word), word), ())
    return {form for name in names for form in (bare(name), *inflections(name, PLURAL_ENDINGS))}


def index_of(words: Sequence[str], forms_of: Callable[[str], Iterable[str]]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for number, word in enumerate(words):
        for form in filter(None, forms_of(word)):
            index[form].add(number)
    return dict(index)


class Vocabulary:
    """The words of a game or a study. How a guess is read never depends on the hidden word."""

    def __init__(self, words: Sequence[str]) -> None:
        from rapidfuzz.distance import OSA  # of the extras `play` and `chat`

        self.distance = OSA.distance
        self.words = words
        self.spelled = index_of(words, lambda word: [word_key(word)])
        self.bare = index_of(words, lambda word: [bare(word)])
        self.parts = index_of(words, lambda word: word_key(word).split())
        self.looser = [index_of(words, inflections), index_of(words, other_names)]

    def find(self, typed: str) -> int | None:
        """The number of the word that was meant. The strictest reading wins, and one that fits two words fails."""
        if typed in self.words:
            return self.words.index(typed)
        readings = [self.spelled.get(word_key(typed)), *(index.get(bare(typed)) for index in (self.bare, *self.looser))]
        numbers = next(filter(None, readings), set())
        return min(numbers) if len(numbers) == 1 else None

    def nearest(self, typed: str) -> int | None:
        """The word of which this is a slip. People seldom mistype a first letter: "fridge" is not "bridge"."""
        letters = bare(typed)
        if len(letters) < SHORTEST_SLIP or word_key(typed) in google_words() or letters in self.parts:
            return None
        slips = [
            (self.distance(letters, form), min(numbers))
            for form, numbers in self.bare.items()
            if len(form) >= SHORTEST_SLIP and form[0] == letters[0]
        ]
        allowed = 2 if len(letters) >= SHORTEST_WITH_TWO_SLIPS else 1
        return min((slip for slip in slips if slip[0] <= allowed), default=(0, None))[1]

    def advice(self, typed: str) -> str:
        """What to tell somebody whose guess is not in the vocabulary."""
        number = self.nearest(typed)
        return "Look in the list of words." if number is None else f"Did you mean “{self.words[number]}”?"

    def search(self, typed: str) -> list[str]:
        """The words that hold these letters, and the one that they mean as a guess or are a slip of."""
        letters = bare(typed)
        meant = self.find(typed)
        meant = self.nearest(typed) if meant is None else meant
        return [word for number, word in enumerate(self.words) if number == meant or letters in bare(word)]
