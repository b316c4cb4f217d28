"""Nothing that a player is given depends on covered ink or on the true word. Each check must catch a planted leak."""

import gymnasium
import numpy as np
import pytest

import pixo_ai
from pixo_ai.drawings.patterns import Pattern
from pixo_ai.tasks.reveal import evaluation, playing
from pixo_ai.tasks.reveal.episodes import RevealEpisodes
from pixo_ai.tasks.reveal.live import LiveViewer
from pixo_ai.tasks.reveal.viewers import TRUE_PROBABILITY, DeckViewer
from tests.reveal.parts import twins, untrained_eyes

CASES = {
    "deck": ("quadrants", "pixels"),
    "strokes": ("strokes", "pixels"),
    "grid": ("grid4", "features"),
    "grid pixels": ("grid4", "pixels"),
    "no eyes": ("quadrants", "no eyes"),
    "no eyes on strokes": ("strokes", "no eyes"),
    "no eyes on a grid": ("grid4", "no eyes"),
}


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twins")
    eyes = {name: untrained_eyes(folder / name, name, ["cat", "dog"]) for name in ("quadrants", "strokes", "grid4")}
    shared = {"data": twins(folder), "split": "all", "guess": "words", "render_mode": "ansi"}
    seats = {"no eyes": {"eyes": "none", "sheet_size": 96}}
    return {
        case: {"pattern": name, **shared, **seats.get(how, {"eyes": eyes[name], "observe": how})}
        for case, (name, how) in CASES.items()
    }


def check_twins(settings):
    """The twins must look alike until their last region opens, and then differ."""
    env, stories = gymnasium.make("pixo_ai:PixoReveal-v0", **settings), []
    for drawing in (0, 1):
        story = [env.reset(seed=0, options={"drawing": drawing})]
        story += [(*env.step(region), env.render()) for region in range(env.slices["open"].stop)]
        stories.append(story)
    np.testing.assert_equal(stories[0][:-1], stories[1][:-1])
    last = [story[-1][0] for story in stories]
    keys = list(last[0]) if isinstance(last[0], dict) else [...]
    for key in ["sheets"] if settings["eyes"] == "none" else keys:
        if np.array_equal(last[0][key], last[1][key]):
            pytest.fail("the twins never differ, so this check could not see a leak")


@pytest.mark.parametrize("case", CASES)
def test_covered_ink_and_the_word_do_not_show(settings, case):
    check_twins(settings[case])


def show_the_truth(observe):
    def leaking(self, rows):
        observations = observe(self, rows)
        observations["observation"][:, self.setup.slices["rest"].start] = self.summaries[:, TRUE_PROBABILITY]
        return observations

    return leaking


def mask_the_wrong_words(legal):
    def leaking(self, rows):
        mask = legal(self, rows)
        mask[0, -1] = self.state["word"][0]
        return mask

    return leaking


def with_all_open(look):
    return lambda self, drawings, views: look(self, drawings, views | self.pattern.all_open)


def one_stroke_ahead(cover):
    return lambda self, sheets, views: cover(self, sheets, (2 * np.asarray(views) + 1) & self.all_open)


@pytest.mark.parametrize(
    ("case", "home", "name", "plant"),
    [
        ("deck", RevealEpisodes, "observe", show_the_truth),
        ("grid", RevealEpisodes, "mask", mask_the_wrong_words),
        ("deck", DeckViewer, "summaries", with_all_open),
        ("grid", LiveViewer, "features", with_all_open),
        ("grid pixels", LiveViewer, "_joined", with_all_open),
        ("strokes", Pattern, "cover", one_stroke_ahead),
        ("no eyes", Pattern, "cover", one_stroke_ahead),
        ("no eyes", RevealEpisodes, "mask", mask_the_wrong_words),
    ],
)
def test_a_planted_leak_is_caught(settings, monkeypatch, case, home, name, plant):
    check_twins(settings[case])  # so that no deck is built, and cached, with the leak in it
    monkeypatch.setattr(home, name, plant(getattr(home, name)))
    with pytest.raises(AssertionError):
        check_twins(settings[case])


class Spy:
    keeps_games_apart = True

    def __init__(self):
        self.briefings, self.first = [], []

    def prepare(self, briefing):
        self.briefings.append(briefing)

    def act(self, decisions):
        self.first.append(decisions)
        return np.full(len(decisions), 4)


def check_comparison():
    spy, deck = Spy(), pixo_ai.load_deck("play_val")
    found = pixo_ai.compare(spy, task="reveal", split="play_val", curve=[], games=1000)
    (briefing,), (decisions,) = spy.briefings, spy.first
    assert briefing.hidden is None
    assert decisions.state is None
    assert not set(briefing.train_deck.ids) & set(deck.ids)
    assert len(np.unique(decisions.observation, axis=0)) == 1
    words = [deck.words.index(word) for word in found.words]
    for numbers in (decisions.games, decisions.streams):
        assert abs(np.corrcoef(numbers, words)[0, 1]) < 0.1


def test_in_a_comparison_neither_the_order_nor_the_briefing_tells_the_word(monkeypatch):
    check_comparison()
    with monkeypatch.context() as planted:
        in_order = playing.Deal(np.arange(1000), np.arange(1000))
        planted.setattr(evaluation, "deal_drawings", lambda *_: in_order)
        with pytest.raises(AssertionError):
            check_comparison()
    monkeypatch.setattr("pixo_ai.tasks.reveal.library.TRAIN", "play_val")
    with pytest.raises(AssertionError):
        check_comparison()
