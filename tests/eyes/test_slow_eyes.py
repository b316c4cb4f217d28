import numpy as np
import pytest

import pixo_ai
from pixo_ai.core.paths import cache_root
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.patterns import load_pattern
from pixo_ai.drawings.source import Source
from pixo_ai.eyes import answers
from pixo_ai.eyes.library import load_deck, load_play_deck, load_train_deck
from pixo_ai.eyes.loading import with_calibration
from pixo_ai.harness.agents import random_legal
from pixo_ai.harness.evaluator import FITTED_ON_PLAY
from pixo_ai.tasks.board.agents.scripted.worlds import pool_of
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Table
from pixo_ai.tasks.reveal.library import load_viewer
from tests.helpers import HOUSE, doodle_folder

FEW = Source("doodles", per_word=60)
WHOLE = 10**6  # sheets: a sample that leaves nothing out


class Quick:
    """Its beliefs are a function of the pixels, whatever the batch."""

    size = 16
    words = tuple(one.word for one in doodles(1))
    batches = []

    def predict(self, sheets):
        self.batches.append(len(sheets))
        scores = sheets.reshape(len(sheets), -1) @ np.random.default_rng(0).integers(100, size=(256, 12)) % 97
        weights = (1.0 + scores) ** 4
        return weights / weights.sum(1, keepdims=True)


class Slow(Quick):
    is_slow = True
    identity = "the first"
    sample_sheets = 500


class SlowInFull(Slow):
    sample_sheets = WHOLE


@pytest.fixture(autouse=True)
def asked(tmp_path, monkeypatch):
    """The size of each batch that any of these eyes get. No test finds another's answers."""
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(Quick, "batches", [])
    return Quick.batches


def as_a_new_process():
    answers._answers_in.cache_clear()


def history(eyes, players, others="weak", copies=0, **senses):
    """All that some games show. The even seats have these eyes."""
    kinds = [Senses(eyes=eyes, **senses), Senses(eyes=others or eyes, **senses)]
    table = Table(Setup(Rules(players=players, max_turns=40), kinds, FEW, "play_test", copies), 3)
    step = table.reset([1, 2, 3], senses=np.arange(players) % 2)
    shown = []
    while not step.over.all():
        step = step.take(~step.over)
        shown += [step.observation.tobytes(), step.mask.tobytes()]
        step = table.step(random_legal(step.mask, step.status["stream"]), step.rows)
    return [*shown, table.tallies.tobytes(), table.games["winner"].tolist()]


@pytest.mark.parametrize(
    "settings",
    [
        {"players": 4},
        {"players": 3, "others": None, "guess": "words", "memory": "none"},
        {"players": 4, "drafts": 3, "hand": "placed"},
        {"players": 6, "copies": 1},
    ],
    ids=str,
)
def test_a_game_is_the_same_as_on_the_whole_deck(settings):
    assert history(SlowInFull, **settings) == history(Quick, **settings)


@pytest.mark.parametrize("pattern", ["quadrants", "strokes", "grid3"])
def test_one_drawing_is_the_same_too_and_only_its_views_are_asked_for(asked, pattern):
    pattern = load_pattern(pattern)
    drawings = np.array([5, 0, 9, 5])
    views = np.array([1, 3, 0, pattern.all_open])
    lazy = load_viewer(FEW, "play_test", Slow, pattern).summaries(drawings, views)
    assert asked == [3]
    assert np.array_equal(lazy, load_viewer(FEW, "play_test", Quick, pattern).summaries(drawings, views))


def test_a_comparison_asks_about_what_is_dealt_and_a_sample_and_only_once(asked, tmp_path, no_pictures):
    data = doodle_folder(tmp_path / "data", 400)

    def compare(out):
        return pixo_ai.compare("greedy", games=4, eyes=Slow, data=data, records=4, out=tmp_path / out)

    run = compare("first")
    deck = load_play_deck(Source(data), "play_test", Slow)
    lines = [line for path in (tmp_path / "first/games").glob("*.jsonl") for line in path.read_text().splitlines()]
    dealt = {key_id for key_id in deck.ids if any(f'"{key_id}"' in line for line in lines)}
    assert 0 < len(dealt) < len(deck) / 2
    assert 500 < sum(asked) <= 15 * len(dealt) + 500
    assert np.mean(asked) > 15
    assert any("at most 500 sheets" in caveat for caveat in run.caveats)
    asked.clear()
    as_a_new_process()
    assert compare("again").results()["matches"] == run.results()["matches"]
    assert asked == []


def test_a_fitted_agent_of_one_drawing_asks_about_a_sample(asked, tmp_path, no_pictures):
    pixo_ai.compare("stopping", task="reveal", games=10, eyes=Slow, data="doodles", out=tmp_path / "run")
    assert 400 < sum(asked) <= 500 + 10 * 15


def test_a_game_on_play_train_still_says_that_agents_were_fitted_on_it():
    assert FITTED_ON_PLAY in pixo_ai.compare("greedy", games=4, eyes=Slow, data=FEW, split="play_train").caveats


def test_the_sample_is_of_play_train_and_spread_over_the_words():
    sample = load_train_deck(Source("doodles"), Slow)
    whole = load_deck(Source("doodles"), "play_train", Quick)
    assert sorted(set(np.bincount(sample.word))) == [2, 3]
    rows = [whole.ids.index(key_id) for key_id in sample.ids]
    assert np.array_equal(sample.top_words, whole.top_words[rows])
    with pytest.raises(pixo_ai.PixoError, match="sample_sheets=180 or more"):
        pool_of(sample.part(np.arange(6)))


def test_calibration_takes_a_sample_and_has_a_temperature_for_each_number_of_doors(asked, tmp_path):
    deck = load_play_deck(Source(doodle_folder(tmp_path / "data", 400)), "play_test", with_calibration(Slow))
    assert 400 < sum(asked) <= 500
    temperatures = deck.eyes.temperatures
    assert len(set(temperatures[[1, 2, 4, 8]])) == 1
    assert temperatures[1] != temperatures[15] > 1  # they are right by chance alone


def test_a_stopped_run_loses_one_batch_and_a_damaged_file_is_asked_for_again(asked, monkeypatch):
    drawings = list(doodles(12))
    predict = Quick.predict

    def until_the_second_batch(eyes, sheets):
        if asked:
            raise KeyboardInterrupt
        return predict(eyes, sheets)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Quick, "predict", until_the_second_batch)
        pixo_ai.load_classifier(Slow).predict(drawings)
    as_a_new_process()
    beliefs = pixo_ai.load_classifier(Slow).predict(drawings)
    assert asked == [64, 64, 16]
    assert not list(cache_root().glob("answers/*/*.safetensors"))  # clearing these must never cost a paid answer
    smallest = min(cache_root().glob("looks/*/*"), key=lambda path: path.stat().st_size)
    content = smallest.read_bytes()
    smallest.write_bytes(content[:-600] + bytes(100) + content[-500:])  # among its logits, so that it still opens
    as_a_new_process()
    assert np.array_equal(pixo_ai.load_classifier(Slow).predict(drawings), beliefs)
    assert asked == [64, 64, 16, 16]


@pytest.mark.parametrize("has_identity", [True, False])
def test_changed_eyes_do_not_get_the_old_answers(has_identity):
    class Fixed:
        is_slow = True
        words = ("sun", "star")

        def __init__(self, share):
            self.share = share
            self.identity = share if has_identity else None

        def predict(self, sheets):
            return np.tile([self.share, 1 - self.share], (len(sheets), 1))

    for share in (0.2, 0.7):
        assert pixo_ai.load_classifier(Fixed(share)).predict([HOUSE])[0, 0] == pytest.approx(share)
