"""What an answer means."""

import pytest

from pixo_ai import Question

WORDS = ("cat", "hot dog", "bicycle", "door", "pass")
LOOKING = Question("", {"uncover 1": 1, "uncover 12": 12}, (), WORDS, 17, ["uncover 0", "guess"])
GUESSING = Question("", {"guess red": 33, "open P of red": 17, "pass": 39}, (), WORDS, None, ["guess blue"])


@pytest.mark.parametrize(
    ("question", "reply", "meant"),
    [
        (LOOKING, "uncover 1", 1),
        (LOOKING, "I saw a cat.\n**Answer:** `Uncover region 12`.\nGood luck!", 12),
        (LOOKING, "Answer: cat\nNo, wait.\nFinal answer:\n\nHot-dogs", 18),
        (LOOKING, "It has wheels.\nA bike.", 19),
        (LOOKING, 'Answer: "guess a cat"', 17),
        (LOOKING, "<think>Answer: cat</think>the door", 20),
        (LOOKING, "pass", 21),
        (LOOKING, "Answer: 12.", 12),
        (LOOKING, 'The answer is "uncover 1".', 1),
        (LOOKING, "uncover 1 (it is cheap)", 1),
        (LOOKING, "2", "unreadable"),
        (Question("", {"guess": 4}, (), WORDS, 5), "guess: giraffe", "unreadable"),
        (LOOKING, "<think>It may be\ncat", "unreadable"),
        (LOOKING, "uncover 1, 2", "unreadable"),
        (LOOKING, "cat or hot dog", "unreadable"),
        (LOOKING, "It is not a cat", "unreadable"),
        (LOOKING, "", "unreadable"),
        (LOOKING, r"\frac{1}{2}" * 10_000, "unreadable"),
        (LOOKING, "Answer: uncover 0", "illegal"),
        (LOOKING, "guess", "illegal"),
        (GUESSING, "Guess at the red box.", 33),
        (GUESSING, "open door P of the red box", 17),
        (GUESSING, "PASS", 39),
        (GUESSING, "guess red: cat", 33),
        (GUESSING, "red", "unreadable"),
        (GUESSING, "guess blue", "illegal"),
        (GUESSING, "cat", "illegal"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "",
)
def test_an_answer_is_read_as_a_persons_is(question, reply, meant):
    reading = question.read(reply)
    assert (reading.action, reading.fault) == ((None, meant) if isinstance(meant, str) else (meant, None))


def test_the_advice_repeats_the_options_and_mends_a_slip():
    advice = LOOKING.read("guess bycicle").advice
    assert '"uncover 1", "uncover 12"' in advice
    assert "Did you mean “bicycle”?" in advice
