import pytest

from pixo_ai.drawings.words import google_words
from pixo_ai.harness.language.other_names import OTHER_NAMES
from pixo_ai.harness.language.vocabulary import Vocabulary

WORDS = list(google_words().values())
VOCABULARY = Vocabulary(WORDS)
MEANT = {
    "cat": ["cats", " A  Cat! ", "the cats"],
    "house": ["a house", "houses"],
    "The Eiffel Tower": ["eiffel tower", "eiffeltower"],
    "ice cream": ["icecream", "an ice-cream"],
    "t-shirt": ["tshirt", "T shirts"],
    "television": ["tv", "TVs", "T.V."],
    "bicycle": ["bike", "a bike"],
    "knife": ["knives"],
    "strawberry": ["strawberries"],
    "tooth": ["teeth"],
    "mouse": ["mice"],
    "bus": ["buses"],
    "drums": ["drum"],
    "matches": ["a match"],
    "anvil": ["an anvil"],
    None: ["", "a", "s", "ca", "vil", "bu", "cares", "animal", "cat dog", "hot"],
}


@pytest.mark.parametrize(("word", "spellings"), MEANT.items())
def test_a_guess_is_read_as_people_type_it(word, spellings):
    assert {VOCABULARY.find(typed) for typed in spellings} == {word and WORDS.index(word)}


def test_every_word_and_every_other_name_means_its_own_word():
    assert [VOCABULARY.find(word.upper()) for word in WORDS] == list(range(len(WORDS)))
    assert all(WORDS[VOCABULARY.find(name)] == word for word, names in OTHER_NAMES.items() for name in names)


def test_a_word_of_the_vocabulary_is_never_taken_for_another():
    vocabulary = Vocabulary(["bicycle", "bike", "glass", "glasses", "ice cream", "icecream", "猫"])
    assert [vocabulary.find(typed) for typed in ("Bike", "bikes", "Glasses", "ice-cream", "猫")] == [1, 1, 3, 4, 6]
    assert vocabulary.find("an icecream") is None
    assert vocabulary.find("tv") is None


def test_only_a_slip_of_the_keys_gets_a_suggestion():
    vocabulary = Vocabulary(["umbrella", "house", "sun", "star"])
    assert "“umbrella”" in vocabulary.advice("umbrela")
    assert "“house”" in vocabulary.advice("a hosue")
    assert {vocabulary.advice(typed) for typed in ("zebra", "horse", "gun", "")} == {"Look in the list of words."}


def test_a_near_spelling_is_suggested_and_another_thing_is_not():
    assert "“bicycle”" in VOCABULARY.advice("bycicle")
    assert "“giraffe”" in VOCABULARY.advice("girafe")
    assert VOCABULARY.nearest("fridge") is VOCABULARY.nearest("glass") is None
    assert VOCABULARY.find("glass") is None
    assert WORDS[VOCABULARY.find("glasses")] == "eyeglasses"


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("tv", ["television"]),
        ("cats", ["cat"]),
        ("bycicle", ["bicycle"]),
        ("glass", ["eyeglasses", "hourglass", "wine glass"]),
        ("an icecr", ["ice cream"]),
    ],
)
def test_a_search_reads_as_a_guess_does(typed, found):
    assert sorted(VOCABULARY.search(typed)) == found
