"""Swap all that a seat may not know, and nothing that it is given may change. Each planted leak must be caught."""

import copy
import inspect
import itertools

import numpy as np
import pytest

from pixo_ai import pixo_v0
from pixo_ai.tasks.board.envs.gymnasium_envs import PixoEnv
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.game.state import Phase, refute
from pixo_ai.tasks.board.table import drafts as drafts_module
from pixo_ai.tasks.board.table import offers as offers_module
from pixo_ai.tasks.board.table import sheets as sheets_module
from pixo_ai.tasks.board.table.layout import MAX_DRAFTS
from pixo_ai.tasks.board.table.table import Table
from tests.helpers import any_legal

MODES = list(itertools.product(["full", "none"], ["assisted", "words"], ["beliefs", "pixels"]))
MODES += [("full", "assisted", "pixels_with_own"), ("none", "words", "pixels_with_own")]


class SwappedSheets:
    """Some drawings are noise, but for the quadrants that they share with an old one."""

    def __init__(self, sheets):
        self.sheets, self.swapped = sheets, {}

    def with_drawing(self, number, old_and_visible):
        self.swapped[number] = old_and_visible
        return self

    def at(self, numbers, size=64):
        olds = np.array([self.swapped.get(number, (number,))[0] for number in numbers], int)
        sheets, half = self.sheets.at(olds, size), size // 2
        for sheet, number in zip(sheets, numbers, strict=True):
            for door in range(4 * (number in self.swapped)):
                if not self.swapped[number][1] >> door & 1:
                    quadrant = sheet[half * (door // 2) :, half * (door % 2) :][:half, :half]
                    quadrant[:] = np.random.default_rng(number).integers(256, size=quadrant.shape)
        return sheets


def swap_hidden(table, seat, rng):
    """Each box of another seat gets a new drawing and word, which agree with the old only in what the seat can see."""
    game, senses, words = table.games[0], table.senses_of(0, seat), len(table.setup.words)
    beliefs = table.beliefs.drawings
    table.sheets = table.sheets and SwappedSheets(table.sheets)
    for box in np.flatnonzero((game["drawer"] != seat) & (game["drawing"] >= 0)):
        old, other, new = game["drawing"][box], rng.integers(len(table.setup.ids)), table.add_drawing("swapped")
        visible = game["seen_doors" if senses.memory == "full" else "open_doors"][box]
        believed = beliefs[:, other].copy()
        if visible:
            believed["views"][:, visible] = beliefs["views"][:, old, visible]
        table.supply(new, believed, (old, visible))
        game["drawing"][box], game["word"][box] = new, rng.integers(words)
        if senses.memory == "none":
            game["seen_doors"][box] = visible | rng.integers(16)
    for other in range(6):
        if other != seat or game["phase"] == Phase.DROP:  # words are dropped before anything is drawn
            game["slot_drawing"][other] = rng.integers(len(table.setup.ids), size=6)
        if other != seat:
            game["slot_word"][other], game["slot"][other] = (
                rng.integers(words, size=6),
                rng.permutation(game["slot"][other]),
            )
    game["seed"] = rng.integers(2**60)
    if table.offers and not (game["seat"] == seat and table.offers.offers["due"][0]):
        table.offers.offers["drawings"] = rng.integers(len(table.setup.ids), size=MAX_DRAFTS)


def given_to(env, agent):
    return {key: value.tobytes() for key, value in env.observe(agent).items()}, env.infos[agent]


def leaks(games=1, every=9, **settings):
    env, rng, found = pixo_v0.env(max_turns=45, **settings), np.random.default_rng(0), 0
    for seed in range(games):
        env.reset(seed=seed)
        for count in itertools.count():
            is_over = env.terminations[env.agent_selection] or env.truncations[env.agent_selection]
            for seat, agent in enumerate(env.agents if count % every == 0 or is_over else ()):
                twin = copy.deepcopy(env)
                twin.unread = None
                swap_hidden(twin.table, seat, rng)
                found += given_to(env, agent) != given_to(twin, agent)
            if is_over:
                break
            env.step(any_legal(env.observe(env.agent_selection)["action_mask"], rng))
    return found


@pytest.mark.parametrize(("memory", "guess", "observe"), MODES)
@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_no_seat_is_given_what_it_may_not_know(players, memory, guess, observe):
    assert leaks(players=players, memory=memory, guess=guess, observe=observe, data="doodles") == 0


def test_nor_with_free_doors():
    seats = {"memory": ["full", "none"] * 2, "guess": ["words"] * 2 + ["assisted"] * 2, "drafts": [1, 3, 3, 1]}
    assert leaks(every=4, door_choice="free", **seats, observe="pixels", data="doodles") == 0


def test_nor_at_a_table_of_mixed_seats():
    seats = {
        "memory": ["full", "none"] * 2,
        "eyes": ["sharp", "weak", "weak", "sharp"],
        "guess": ["words"] * 2 + ["assisted"] * 2,
    }
    assert leaks(every=25, **seats) == 0
    assert leaks(**seats, observe=["pixels", "beliefs", "pixels_with_own", "pixels"], data="doodles") == 0


@pytest.mark.parametrize(("memory", "observe"), [("full", "pixels"), ("none", "pixels_with_own")])
def test_nor_without_eyes_at_any_sheet_size(memory, observe):
    seats = {"eyes": ["none", "none", "weak", "none"], "sheet_size": [16, 50, 64, 224], "drafts": [3, 1, 1, 1]}
    assert leaks(**seats, memory=memory, observe=observe, data="doodles") == 0


def hidden_box(table, seat):
    return np.flatnonzero(table.games["drawer"][0] != seat)[-1]


def leak_word(table, step):
    step.observation[0, 0] += table.games["word"][0, hidden_box(table, step.seat[0])]


def leak_pixels(table, step):
    step.glimpses[0, 0] = table.games["drawing"][0, hidden_box(table, step.seat[0])], 15


def leak_covered_view(table, step):
    drawing = table.games["drawing"][0, hidden_box(table, step.seat[0])]
    step.observation[0, 0] += table.beliefs.drawings[0, drawing]["views"][15]["probabilities"][0]


def leak_order_with_no_door_seen(table, step):
    box = hidden_box(table, step.seat[0])
    if not table.games["seen_doors"][0, box]:
        step.observation[0, -1] = table.beliefs.drawings[0, table.games["drawing"][0, box]]["views"][1]["words"][0]


def leak_stock(table, step):
    step.observation[0, 0] += table.games["slot_word"][0, (step.seat[0] + 1) % 4, 0]


def leak_dice(table, step):
    step.mask[0, 0] = table.games["seed"][0] % 2


def leak_closed_doors(table, step):
    step.observation[0, 0] += table.games["seen_doors"][0].sum()


@pytest.mark.parametrize(
    "leak",
    [leak_word, leak_pixels, leak_covered_view, leak_order_with_no_door_seen, leak_stock, leak_dice, leak_closed_doors],
)
def test_a_planted_leak_is_caught(leak, monkeypatch):
    honest = Table._run

    def leaky(table, *arguments):
        step = honest(table, *arguments)
        kept = step.mask.copy()
        leak(table, step)
        if not len(arguments[2]):  # the game is played on an honest mask
            step.mask[:] = kept
        return step

    monkeypatch.setattr(Table, "_run", leaky)
    assert leaks(every=12, memory="none", guess="words", observe="pixels", data="doodles") > 0


@pytest.mark.parametrize(
    ("honest", "leaky"),
    [
        ('games["drawer"][boxes] == seats[:, None]', 'games["drawer"][boxes] >= 0'),
        ('games["slot_drawing"][rows, seats]', 'games["slot_drawing"][rows, seats - 1]'),
        ("!= Phase.DROP", ">= Phase.DROP"),
    ],
)
def test_a_leak_among_a_seats_own_sheets_is_caught(honest, leaky, monkeypatch):
    source, planted = inspect.getsource(sheets_module), {}
    assert honest in source
    exec(source.replace(honest, leaky), planted)
    monkeypatch.setattr("pixo_ai.tasks.board.table.table.glimpses_of", planted["glimpses_of"])
    assert leaks(every=30, observe="pixels_with_own", data="doodles") > 0


DRAFTING = {
    "drafts": 3,
    "hand": ["placed", "dealt"] * 2,
    "eyes": "weak",
    "observe": "pixels_with_own",
    "data": "doodles",
}


def with_attributes(value):
    """So that a compiled function's source runs as plain Python."""
    if isinstance(value, tuple):
        return type(value)(*map(with_attributes, value))
    return value.view(np.recarray) if value.dtype.names else value


def test_drafts_are_shown_to_their_drawer_alone():
    assert leaks(every=4, **DRAFTING, guess=["words", "words", "assisted", "assisted"], others_eyes="known") == 0


@pytest.mark.parametrize(
    ("honest", "leaky"),
    [
        (" and seat == games[row].seat", ""),
        ("= shown_flat[column]", "= shown_flat[column] + games[row].slot_drawing[seat - 1, 0]"),
    ],
)
def test_a_leak_in_the_drafts_slices_is_caught(honest, leaky, monkeypatch):
    source, planted = inspect.getsource(drafts_module).replace("@compiled", ""), {}
    assert honest in source
    exec(source.replace(honest, leaky), planted)

    def show_drafts(*arguments):
        planted["show_drafts"](*map(with_attributes, arguments))

    monkeypatch.setattr(offers_module, "show_drafts", show_drafts)
    assert leaks(every=4, **DRAFTING) > 0


def test_a_leak_among_the_drafts_sheets_is_caught(monkeypatch):
    honest = offers_module.Offers.seen_by
    monkeypatch.setattr(
        offers_module.Offers, "seen_by", lambda offers, rows, seats: honest(offers, rows, offers.games["seat"][rows])
    )
    assert leaks(every=4, **DRAFTING) > 0


def said_past_the_top_words(view, plant=False):
    """What assisted guessing says at box 3 once all its top words are refuted, for several true words."""
    env, said = pixo_v0.env(players=6), set()
    for true_word in (5, 100, 344):
        env.reset(seed=0)
        game = env.table.games[0]
        while game["phase"] != Phase.GUESS:
            env.step(env.last()[0]["action_mask"].argmax())
        game["seen_doors"][3], game["word"][3] = view, true_word
        for word in env.table.setup.decks[0].top_words[game["drawing"][3], view].tolist() * bool(view):
            refute(game, 3, word)
        for word in range(true_word * plant):
            refute(game, 3, word)
        env.step(Action.GUESS + 3)
        said.add(next(line["word"] for line in env.record() if line["event"] == "guess"))
    return said


@pytest.mark.parametrize("view", [0, 5])
def test_past_the_top_words_a_guess_does_not_depend_on_the_true_word(view):
    assert len(said_past_the_top_words(view)) == 1
    assert len(said_past_the_top_words(view, plant=True)) > 1


def test_a_game_that_ends_on_anothers_turn_is_shown_to_the_learner_alone():
    env, rng, ended_elsewhere = PixoEnv(), np.random.default_rng(0), 0
    for seed in range(8):
        _, info = env.reset(seed=seed)
        seat, done = info["seat"], False
        while not done:
            seen, _, done, _, info = env.step(any_legal(info["action_mask"], rng))
            assert info.keys() == {"action_mask", "seat", "illegal_action"}
        ended_elsewhere += env.table.games["seat"][0] != seat
        swap_hidden(env.table, seat, rng)
        assert (info["seat"], seen.tobytes()) == (seat, env.table.observe(seat).observation.tobytes())
    assert ended_elsewhere
