import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixo_ai.core.errors import IllegalActionError, PixoError
from pixo_ai.drawings.source import Source
from pixo_ai.harness.agents import random_legal
from pixo_ai.tasks.board.game.board import step_forward
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.game.state import Phase, Slot, is_refuted
from pixo_ai.tasks.board.table.layout import Layout, bounds, named
from pixo_ai.tasks.board.table.setup import Senses, Setup
from tests.helpers import HOUSE, play_out, table_of


@st.composite
def any_rules(draw):
    length = draw(st.integers(3, 9))
    entrance = draw(st.integers(0, length - 3))
    shortcut = {"shortcut_from": entrance, "shortcut_to": draw(st.integers(entrance + 2, length - 1))}
    numbers = {"players": (3, 6), "drawing_turns": (0, 12), "max_turns": (1, 60), "wrong_guess_penalty": (0, 2)}
    return {"sector_length": length, **shortcut, **{name: draw(st.integers(*span)) for name, span in numbers.items()}}


@given(any_rules(), st.integers(0, 2**62))
def test_invariants_hold_over_random_playouts(rules, seed):
    table, lap = table_of(6, **rules), 6 * rules["sector_length"]
    low, high = bounds(table.setup.rules, Layout())
    step = table.reset(seed + np.arange(6))
    while len(step.rows):
        games = table.games[step.rows]
        assert ((step.observation >= low) & (step.observation <= high + 1e-6)).all()
        assert ((games["progress"] >= 0) & (games["progress"] <= lap)).all()
        assert ((games["progress"] == lap).sum(1) == step.status["terminated"]).all()
        assert not (games["open_doors"] & ~games["seen_doors"]).any()
        assert (games["turn"] <= rules["max_turns"]).all()
        assert np.allclose(step.status["rewards"].sum(1), 0, atol=1e-6)
        assert ((step.mask.sum(1) >= 2) != step.over).all()
        game, seat, seen = table.games[step.rows[0]], step.seat[0], step.observation[0]
        walked = [game["progress"][seat]]
        while walked[-1] < lap:
            walked.append(step_forward(game, seat, walked[-1]))
        assert round(named(seen, "steps_left")[0] * lap) == len(walked) - 1
        assert np.rint(named(seen, "advance")[0] * lap + walked[0]).tolist() == (walked[1:] + [lap] * 4)[:4]
        step = step.take(~step.over)
        step = table.step(random_legal(step.mask, step.status["stream"]), step.rows)


def test_a_game_does_not_depend_on_its_batch():
    assert play_out(table_of(9, 9), np.arange(9)).record(5) == play_out(table_of(1, 1), 5).record()


def test_one_players_choices_never_shift_anothers_luck():
    def luck(pick):
        table = table_of(1, 1, players=6, max_turns=150)
        step = table.reset(1)
        while not step.over[0]:
            step = table.step(np.flatnonzero(step.mask[0])[[pick]])
        lines = table.record()
        return [
            [line.get("face") or line["drawing"] for line in lines if line["event"] == event and line[key] == seat]
            for event, key in (("roll", "seat"), ("fill", "drawer"))
            for seat in range(6)
        ]

    first, second = luck(0), luck(-2)
    assert first != second
    assert all(one[: len(other)] == other[: len(one)] for one, other in zip(first, second, strict=True))


def test_a_what_if_shows_what_the_action_would_do_and_changes_nothing():
    table = table_of(3, 3)
    step = table.reset([1, 2, 3])
    for _ in range(30):
        step = table.step(random_legal(step.mask, step.status["stream"]))
    before, actions, rows = table.record(2), step.mask.argmax(1), np.array([2, 2, 0])
    imagined = table.what_if(actions[rows], rows)[1]
    assert table.record(2) == before
    assert np.array_equal(table.observe().observation, step.observation)
    table.step(actions)
    assert np.array_equal(imagined.observation, table.observe(step.seat[rows], rows).observation)


def test_one_illegal_action_leaves_every_game_as_it_was():
    table = table_of(3)
    table.reset([1, 2, 3])
    before = table.games.copy()
    with pytest.raises(IllegalActionError, match="seed 3"):
        table.step([0, 0, 39])
    assert np.array_equal(before, table.games)


@pytest.mark.parametrize("senses", [Senses(), Senses(memory="none"), Senses("weak")])
def test_beliefs_are_the_decks_without_refuted_words_renormalised(senses):
    table, checked = table_of(senses=[senses, Senses()], max_turns=80), 0
    deck = table.setup.decks[0]
    for seed in range(3):
        step = table.reset(seed, senses=[0, 1, 0, 1])
        while not step.over[0]:
            game, seen = table.games[0], table.observe(0).observation[0]
            for box in np.flatnonzero(game["on_board"]):
                view, drawing = (
                    game["seen_doors" if senses.memory == "full" else "open_doors"][box],
                    game["drawing"][box],
                )
                beliefs, top = np.ones(345), deck.top_probabilities[drawing, view].astype(float)
                if view:
                    beliefs *= min(float(deck.rest[drawing, view]) / (345 - len(top)), top[-1])
                    beliefs[deck.top_words[drawing, view]] = top
                beliefs[
                    [word for word in range(345 * bool(game["wrong_guesses"][box])) if is_refuted(game, box, word)]
                ] = 0
                assert named(seen, "belief")[box] == pytest.approx(np.sort(beliefs)[::-1][:5] / beliefs.sum(), abs=1e-3)
                checked += bool(view and game["wrong_guesses"][box])
            step = table.step(random_legal(step.mask, step.status["stream"]))
    assert checked > 100


@pytest.mark.parametrize("eyes", ["sharp", "weak"])
def test_a_drawer_is_shown_its_words_rank_among_those_that_are_left(eyes):
    table, moved_up = table_of(senses=[Senses(eyes)], max_turns=150), 0
    deck, step = table.setup.decks[0], table.reset(0)
    while not step.over[0]:
        game = table.games[0]
        for box in np.flatnonzero(game["on_board"]):
            seat, word, expected = game["drawer"][box], game["word"][box], [0]
            for top in deck.top_words[game["drawing"][box], 1:].tolist():
                left = [other for other in top if not is_refuted(game, box, other)]
                expected.append(1 / (1 + left.index(word)) if word in left else 0)
                moved_up += word in top and left.index(word) < top.index(word)
            seen = named(table.observe(seat).observation[0], "own_rank")
            assert seen[(box - game["colour"][seat]) % 6] == pytest.approx(expected)
        step = table.step(random_legal(step.mask, step.status["stream"]))
    assert moved_up > 100


@pytest.mark.parametrize("players", [3, 4, 6])
def test_a_seat_that_asks_sees_its_own_boxes_and_stock_uncovered(players):
    kinds = [Senses(observe="pixels_with_own"), Senses(observe="pixels")]
    table = table_of(2, senses=kinds, data="doodles", players=players, max_turns=40)
    step, grey, shown = table.reset([5, 5], senses=[[0], [1]]), np.full((64, 64), 128), np.zeros(12)
    while not step.over[0]:
        game, seat, (with_own, without) = table.games[0], step.seat[0], step.sheets_seen(slice(None), 18, 64)
        own = [game["drawing"][box] if game["drawer"][box] == seat else -1 for box in range(6)]
        own = own[game["colour"][seat] :] + own[: game["colour"][seat]]
        for slot, drawing in zip(game["slot"][seat], game["slot_drawing"][seat], strict=True):
            own.append(drawing if slot == Slot.STOCK and game["phase"] != Phase.DROP else -1)
        assert np.array_equal(
            with_own[6:], [table.sheets.at(np.array([drawing]))[0] if drawing >= 0 else grey for drawing in own]
        )
        assert np.array_equal(with_own[:6], without[:6])
        assert (without[6:] == grey).all()
        shown += np.array(own) >= 0
        step = table.step(random_legal(step.mask, step.status["stream"]))
    assert shown[:6].any()
    assert shown[6:].any() == (players < 6)


@pytest.mark.parametrize("words", [1, 4097])
def test_too_few_or_too_many_words_are_refused_before_a_deck_is_built(words, tmp_path, monkeypatch):
    lines = [{"word": f"thing {number}", "key_id": str(number), "drawing": HOUSE} for number in range(words)]
    (tmp_path / "all.ndjson").write_text("\n".join(map(json.dumps, lines)))
    monkeypatch.setattr(
        "pixo_ai.tasks.board.table.setup.load_play_deck", lambda *_: pytest.fail("a deck was asked for")
    )
    with pytest.raises(PixoError, match=f"2 to 4096 words.* have {words}"):
        Setup(Rules(), [Senses()], Source.of(tmp_path), "all")


def test_threads_change_nothing():
    tables = [table_of(600, max_turns=5), table_of(600, max_turns=5)]
    tables[1].threads = 2
    assert np.array_equal(*(play_out(table, np.arange(600)).games for table in tables))
