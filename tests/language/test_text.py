"""The text says what is so, names every legal action, and holds nothing that a seat may not know."""

import copy
import dataclasses
import re

import numpy as np
import pytest
from gymnasium import spaces

import pixo_ai
from pixo_ai.drawings.render import DOOR_GREY
from pixo_ai.harness.players import Player
from pixo_ai.tasks.board.agents.dispatch import Dispatcher
from pixo_ai.tasks.board.game.geometry import COLOUR_NAMES
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.setup import Senses
from pixo_ai.tasks.board.views.board import story_of
from pixo_ai.tasks.reveal.episodes import RevealEpisodes
from tests.board.test_leaks import swap_hidden
from tests.helpers import table_of
from tests.language.stub import pictures_in
from tests.reveal.parts import THIRDS, twins, untrained_eyes

SEATS = {
    "words": ({"guess": "words"}, {"players": 3}),
    "assisted": ({"memory": "none", "others_eyes": "known"}, {"players": 6, "wrong_guess_penalty": 1}),
    "no eyes": ({"eyes": "none", "sheet_size": 32, "memory": "none", "drafts": 2}, {"players": 5}),
    "all": ({"guess": "words", "observe": "pixels_with_own", "drafts": 3}, {"door_choice": "free"}),
}


class Listener:
    """It keeps what it is told, and moves at random."""

    def prepare(self, briefing):
        self.rules_text = briefing.rules_text

    def act(self, decisions):
        self.decisions = decisions
        return decisions.sample(decisions.mask)


def told(table):
    """The agent of the seat that is to act, once it has been asked, and its action."""
    cast = Dispatcher(table, [(Player("listener", Listener()), table.setup.senses[0])])
    (action,) = cast.choose(table.observe(), np.zeros(1, int))
    return cast.agents[0], int(action)


def positions(seat):
    """One table, as it stands at each decision of a game."""
    senses, rules = SEATS[seat]
    table = table_of(recorded=1, senses=[Senses(**senses)], data="doodles", max_turns=30, **rules)
    step = table.reset(1)
    while not step.over[0]:
        agent, action = told(table)
        yield table, agent, action
        step = table.step(np.array([action]))


def leaks(seat):
    rng, found = np.random.default_rng(0), 0
    for table, agent, _ in positions(seat):
        twin = copy.deepcopy(table)
        swap_hidden(twin, int(table.games["seat"][0]), rng)
        given = [(one.rules_text, one.decisions.questions()[0].content()) for one in (agent, told(twin)[0])]
        found += given[0] != given[1]
    return found


@pytest.mark.parametrize("seat", SEATS)
def test_the_text_at_the_board_does_not_change_with_what_is_hidden(seat):
    assert leaks(seat) == 0


def test_a_planted_leak_in_the_text_is_caught(monkeypatch):
    honest = Dispatcher._decisions

    def leaky(cast, *arguments):
        decisions = honest(cast, *arguments)
        words = np.roll(decisions.narrator.words, cast.table.games["word"][0, -1])
        decisions.narrator = dataclasses.replace(decisions.narrator, words=tuple(words))
        return decisions

    monkeypatch.setattr(Dispatcher, "_decisions", leaky)
    assert leaks("words") > 0


def letters(doors):
    return " ".join(letter for door, letter in enumerate("PIXO") if doors >> door & 1) or "none"


def check_situation(table, text):
    game, words = table.games[0], table.setup.words
    lines = {line[2:].split()[0].rstrip(":"): line for line in text.splitlines() if line.startswith("- ")}
    assert f"You are seat {game['seat']}." in text
    assert not game["turn"] or f"turn {game['turn']}, which belongs to seat {game['mover']}" in text
    assert re.findall(r"has gone (\d+)", text) == [str(one) for one in game["progress"][: game["players"]]]
    wrong = [set() for _ in COLOUR_NAMES]
    for line in table.record()[1:]:
        if line["event"] == "fill" or (line["event"] == "guess" and not line["correct"]):
            wrong[line["box"]] = wrong[line["box"]] | {line["word"]} if line["event"] == "guess" else set()
    names_words = table.setup.senses[0].guess == "words"
    assert table.setup.senses[0].has_eyes or "classifier" not in text
    for box, colour in enumerate(COLOUR_NAMES):
        is_own = game["drawer"][box] == game["seat"] and game["word"][box] >= 0 and names_words
        assert re.findall(r"Its word is (.*?)\.", lines[colour]) == [words[game["word"][box]]] * int(is_own)
        if game["on_board"][box]:
            assert f"its drawer is seat {game['drawer'][box]}" in lines[colour]
            assert f"Open doors: {letters(game['open_doors'][box])}." in lines[colour]
            said = ", ".join(sorted(wrong[box], key=words.index)) if names_words else str(len(wrong[box]))
            assert re.findall(r"Wrong guesses: (.*?)\.", lines[colour]) == [said] * bool(wrong[box])
    return any(wrong)


def check_option(table, name, action):
    """The table hears of the move that the option named."""
    after, heard = copy.deepcopy(table), len(table.record())
    after.step(np.array([action]))
    story = story_of(after.record(), [f"seat {seat}" for seat in range(6)])[heard:]
    if door := re.fullmatch(r"(open|close) (\w) of (\w+)", name):
        assert story[0].endswith("{}s door {} of the {} box.".format(*door.groups()))
    elif push := re.match(r"push (seat \d)", name):
        assert f"pushes {push[1]} " in story[0]
    elif name.startswith("guess"):
        assert f"the {name.split()[1]} box" in (
            story[0] if story else told(after)[0].decisions.text()[0].splitlines()[-2]
        )


@pytest.mark.parametrize("seat", SEATS)
def test_the_text_at_the_board_is_true_and_offers_every_legal_move(seat):
    phases, with_wrong_guesses = set(), 0
    for table, agent, action in positions(seat):
        (question,), mask = agent.decisions.questions(), agent.decisions.mask[0].copy()
        phases.add(Phase(table.games["phase"][0]))
        with_wrong_guesses += check_situation(table, question.text)
        if table.free_doors:
            mask[pixo_ai.Action.DOOR : pixo_ai.Action.PUSH] = False  # each has the name of a free door
        answers = [*question.options, *question.words]
        assert {question.read(answer).action for answer in answers} - {None} == set(np.flatnonzero(mask))
        for name in [name for name, number in question.options.items() if number == action]:
            check_option(table, name, action)
        sheets = [] if agent.decisions.sheets is None else agent.decisions.sheets[0]
        shown = {sheet.tobytes() for _, sheet in question.pictures}
        assert shown == {sheet.tobytes() for sheet in sheets if (sheet != DOOR_GREY).any()}
    assert with_wrong_guesses
    assert phases >= {Phase.ROAD, Phase.DOOR, Phase.PUSH, Phase.GUESS}


def test_the_rules_are_those_in_play():
    def rules(**settings):
        pixo_ai.compare(agent := Listener(), "greedy", 1, max_turns=1, split="play_val", **settings)
        return agent.rules_text

    printed, other = rules(), rules(wrong_guess_penalty=2, door_choice="free", memory="none", guess="words", players=6)
    for phrase in ("costs nothing", "close that door", "stays known", "said for you", "joker", "4 players"):
        assert phrase in printed
        assert phrase not in other
    assert "2 field(s) back" in other
    assert "zigzag." in other


def twins_requests(stub, sees, settings):
    """What the model is sent of a cat and a dog, as it uncovers one region after another."""
    del stub.requests[:]
    pixo_ai.compare(stub.agent(sees=sees, parallel=1), task="reveal", split="all", **settings)
    return stub.requests[0::2], stub.requests[1::2]


@pytest.mark.parametrize("sees", ["pictures", "both"])
def test_nothing_that_is_sent_of_one_drawing_depends_on_covered_ink(stub, tmp_path, monkeypatch, sees):
    settings = {"data": twins(tmp_path), "eyes": untrained_eyes(tmp_path / "eyes", "quadrants", ["cat", "dog"])}
    first, second = twins_requests(stub, sees, settings)
    assert len(first) == 5
    assert ("classifier" in str(first)) == (sees == "both")
    assert first[:-1] == second[:-1]
    assert pictures_in(first[-1]) != pictures_in(second[-1])

    honest = RevealEpisodes.observe

    def leaky(episodes, rows):
        observations = honest(episodes, rows)
        observations["observation"][:, episodes.setup.slices["cost"].start] += episodes.state["word"][rows]
        return observations

    monkeypatch.setattr(RevealEpisodes, "observe", leaky)
    first, second = twins_requests(stub, sees, settings | {"seed": 1})
    assert first[:-1] != second[:-1]


def test_the_text_of_one_drawing_gives_places_prices_and_beliefs(tmp_path):
    eyes = untrained_eyes(tmp_path / "eyes", THIRDS, ["cat", "dog"])
    agent = Listener()
    agent.keeps_games_apart = True
    settings = {"pattern": THIRDS, "eyes": eyes, "data": twins(tmp_path), "cost": 0.8, "budget": 1, "curve": []}
    pixo_ai.compare(agent, task="reveal", split="all", **settings)
    assert "region 1: 0% to 100% across, and 12% to 38% down" in agent.rules_text
    assert "exactly 1 of the regions" in agent.rules_text
    text, seen = agent.decisions.text()[0], agent.decisions
    region = seen["open"][0].argmax()
    assert f"Uncovered regions: {region}. You have paid {(0.1, 0.2, 0.5)[region]}." in text
    assert f"words: {('cat', 'dog')[int(seen['candidates'][0, 0])]} {seen['belief'][0, 0]:.1%}, " in text
    assert text.endswith('one of these options: "guess".')


class Sides(pixo_ai.Narrator):
    rules_text = "Call the coin."

    def question(self, decisions, row):
        return pixo_ai.Question("It is in the air.", {"tails": 1, "heads": 0})


class Tosses(pixo_ai.Episodes):
    def reset(self, rows, seeds):
        pass

    def step(self, rows, actions):
        return actions, np.ones(len(rows), bool), np.zeros(len(rows), bool)

    def observe(self, rows):
        return np.zeros((len(rows), 1), np.float32)

    def mask(self, rows):
        return np.ones((len(rows), 2), bool)


class Coin(pixo_ai.Task):
    def __init__(self, speaks=True):
        self.speaks = speaks

    def episodes(self, count):
        tosses = Tosses(count, spaces.Box(0, 1, (1,)), 2)
        tosses.narrator = Sides() if self.speaks else None
        return tosses


def test_a_task_of_ones_own_is_played_through_its_narrator(stub):
    with pytest.warns(pixo_ai.PixoWarning, match="about 6 calls"):
        results = pixo_ai.compare(stub.agent(), task=Coin, games=6).results()
    assert results["returns"][0]["mean_return"] == 1
    assert results["calls"][0]["calls"] == 6
    assert stub.requests[0]["messages"][0]["content"].startswith("Call the coin.")
    with pytest.raises(pixo_ai.PixoError, match="Give its episodes a narrator"):
        pixo_ai.compare(stub.agent(), task=Coin(speaks=False), games=6)
