"""Each test states a rule. Seat 0 is to move unless it says otherwise, and box `b` hides word `b`."""

import numpy as np
import pytest

from pixo_ai.core.errors import IllegalActionError, PixoError
from pixo_ai.drawings.doors import parse_doors
from pixo_ai.tasks.board.game.actions import Action
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.game.scripted import ScriptedGame
from pixo_ai.tasks.board.game.state import Event, Phase, is_away, is_refuted, stock_size

WRONG = 99


class Staged(ScriptedGame):
    def __init__(self, players=4, doors=None, progress=(), roll=None, **rules):
        """Set up with O as every road door. Seat 1 draws joker 5, and seat 2 joker 2."""
        super().__init__(Rules(players, **rules), words=100)
        self.deal([[(50 + slot, slot) for slot in range(6)]] * players if players < 6 else [])
        while self.state.phase != Phase.TURN:
            if self.state.phase == Phase.LOTS:
                self.draw_lots(1, 2)
            elif self.state.phase == Phase.CARD:
                self.take_card(0, 0)
            else:
                self.play(self.legal_actions()[-1])
        self.state.word[:] = range(6)
        for box, letters in (doors or {}).items():
            self.state.open_doors[box] = self.state.seen_doors[box] = parse_doors(letters)
        self.state.progress[: len(progress)] = progress
        if roll:
            self.turn(roll)

    def turn(self, face):
        self.begin_turn()
        self.roll(face)

    def at(self, kind, box):
        return kind + (box - self.state.colour[self.state.seat]) % 6

    def door(self, box):
        self.play(self.at(Action.DOOR, box))

    def guess(self, box, right=True):
        self.play(self.at(Action.GUESS, box))
        self.play(Action.WORD + (self.state.word[box] if right else WRONG))

    def refill(self, from_card=False):
        self.play(self.legal_actions()[-1 if from_card else 0])
        if self.state.phase == Phase.CARD:
            self.take_card(7, 7)
        self.play(Action.ROAD_DOOR)

    def idle_turn(self):
        """Returns whether it was played, and not skipped."""
        self.begin_turn()
        if self.state.phase != Phase.ROLL:
            return False
        self.roll("-")
        self.play(Action.PUSH)
        self.play(Action.PASS)
        return True

    def guessers_of_round(self):
        seats = []
        while self.state.phase == Phase.ROUND:
            seats.append(self.state.seat)
            self.play(Action.PASS)
        return seats

    @property
    def progress(self):
        return self.state.progress[: self.rules.players].tolist()


@pytest.mark.parametrize(
    ("players", "colours", "drawers", "stock"),
    [
        (3, [0, 2, 4], [0, 2, 1, 0, 2, 1], [4, 4, 4]),
        (4, [0, 1, 3, 4], [0, 1, 2, 2, 3, 1], [3, 2, 2, 3]),
        (5, [0, 1, 2, 3, 4], [0, 1, 2, 3, 4, 1], [3, 2, 3, 3, 3]),
        (6, [0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5], [0] * 6),
    ],
)
def test_colours_boxes_and_stock_at_the_start(players, colours, drawers, stock):
    game = Staged(players)
    assert game.state.colour[:players].tolist() == colours
    assert game.state.drawer.tolist() == drawers
    assert [stock_size(game.games[0], seat) for seat in range(players)] == stock
    assert game.state.on_board.all()
    assert [event[1] for event in game.events] == [0, 1, 2, 3, 4, 5]


def test_each_seat_in_turn_drops_two_words_before_the_lots():
    game, seats = ScriptedGame(Rules(5)), []
    game.deal([[(0, 0)] * 6] * 5)
    while game.state.phase == Phase.DROP:
        seats.append(game.state.seat)
        game.play(game.legal_actions()[0])
    assert (seats, game.state.phase) == ([0, 0, 1, 1, 2, 2, 3, 3, 4, 4], Phase.LOTS)


def test_a_letter_must_toggle_that_door_on_any_box_even_ones_own():
    game = Staged(doors={0: "X"}, roll="X")
    assert game.legal_actions() == list(range(Action.DOOR, Action.DOOR + 6))
    game.door(0)
    assert (game.state.open_doors[0], game.state.seen_doors[0]) == (0, parse_doors("X"))


def test_a_guess_may_be_at_any_box_but_ones_own_or_be_a_pass():
    game = Staged(roll="P")
    game.door(3)
    assert game.legal_actions() == [*range(Action.GUESS + 1, Action.GUESS + 6), Action.PASS]


@pytest.mark.parametrize(("doors", "points"), [("", 4), ("P", 3), ("PI", 2), ("PIX", 1)])
def test_the_guesser_scores_the_closed_doors_and_the_drawer_two(doors, points):
    game = Staged(doors={3: doors}, roll="-", sector_length=20, shortcut_from=10, shortcut_to=15)
    game.play(Action.PUSH)
    game.guess(3)
    assert game.progress == [points, 0, 2, 0]


def test_closing_a_door_earns_one_more_point():
    game = Staged(doors={3: "PI"}, progress=[5], roll="I")
    game.door(3)
    game.guess(3)
    assert game.progress[0] == 5 + 3


def test_a_wrong_guess_costs_nothing_stays_known_and_ends_the_turn():
    game = Staged(progress=[5], roll="P")
    game.door(3)
    game.guess(3, right=False)
    assert game.progress[0] == 5
    assert is_refuted(game.games[0], 3, WRONG)
    assert not is_refuted(game.games[0], 2, WRONG)
    game.begin_turn()
    assert game.state.seat == 1


@pytest.mark.parametrize(("before", "after"), [(5, 3), (1, 0), (0, 0)])
def test_a_penalty_moves_the_guesser_back_by_road_but_not_behind_the_start(before, after):
    game = Staged(progress=[before], roll="P", wrong_guess_penalty=2)
    game.door(3)
    game.guess(3, right=False)
    assert game.events[-1][:3].tolist() == [Event.MOVE, 0, after]


@pytest.mark.parametrize(("doors", "progress"), [({}, 6), ({0: "O"}, 4), ({0: "PIX"}, 6)])
def test_a_scoring_move_takes_a_shortcut_unless_its_road_door_is_open(doors, progress):
    game = Staged(doors=doors, roll="-")
    game.play(Action.PUSH)
    game.guess(3)
    assert game.progress[0] == progress


def test_the_guessed_boxs_road_door_still_blocks():
    game = Staged(doors={1: "O"}, progress=[7], roll="-")
    game.play(Action.PUSH)
    game.guess(1)
    assert game.progress[0] == 10


@pytest.mark.parametrize(
    ("face", "before", "action", "after"),
    [
        ("+", 2, Action.PUSH, 3),
        ("+", 2, Action.PUSH_BY_SHORTCUT, 5),
        ("-", 5, Action.PUSH, 4),
        ("-", 5, Action.PUSH_BY_SHORTCUT, 2),
        ("-", 0, Action.PUSH, 0),
    ],
)
def test_a_push_is_one_step_by_road_or_shortcut_and_a_guess_follows(face, before, action, after):
    game = Staged(progress=[0, before], roll=face)
    game.play(action)
    assert (game.progress, game.state.phase) == ([0, after, 0, 0], Phase.GUESS)


@pytest.mark.parametrize(
    ("face", "progress", "doors"), [("+", 5, {}), ("-", 2, {}), ("+", 2, {1: "O"}), ("-", 5, {1: "O"})]
)
def test_a_push_by_shortcut_needs_the_right_end_of_a_free_one(face, progress, doors):
    assert Staged(doors=doors, progress=[0, progress], roll=face).legal_actions() == [
        Action.PUSH + seat for seat in range(3)
    ]


def test_a_pawn_pushed_to_its_finish_wins():
    game = Staged(progress=[0, 35], roll="+")
    game.play(Action.PUSH)
    assert (game.state.winner, game.state.phase) == (1, Phase.OVER)


@pytest.mark.parametrize(("box", "guessers"), [(3, [0, 1, 3, 0]), (0, [1, 2, 3])])
def test_a_round_goes_from_the_opener_round_to_the_opener_without_the_drawer(box, guessers):
    game = Staged(doors={box: "PIX"}, roll="O")
    game.door(box)
    assert game.guessers_of_round() == guessers
    assert (game.events[-1][0], game.progress) == (Event.DISCARD, [0] * 4)
    game.refill()
    game.begin_turn()
    assert game.state.seat == 1


def test_the_first_right_guess_of_a_round_scores_four_and_the_drawer_nothing():
    game = Staged(doors={3: "PIX", 1: "O"}, roll="O")
    game.door(3)
    assert game.legal_actions() == [game.at(Action.GUESS, 3), Action.PASS]
    game.guess(3, right=False)
    game.guess(3)
    assert (game.progress, game.state.phase) == ([0, 4, 0, 0], Phase.FILL)


def test_a_player_who_is_away_is_left_out_of_a_round():
    game = Staged(doors={3: "PIX"})
    game.state.on_board[1], game.state.turns_off[1] = 0, 2
    game.turn("O")
    game.door(3)
    assert game.guessers_of_round() == [0, 3, 0]


def test_a_refill_from_stock_is_back_at_once_closed_and_with_nothing_known():
    game = Staged(doors={3: "P"}, roll="I")
    game.door(3)
    game.guess(3, right=False)
    game.turn("P")
    game.door(3)
    game.guess(3)
    game.refill()
    game.begin_turn()
    assert (game.state.on_board[3], game.state.open_doors[3], game.state.seen_doors[3], game.state.seat) == (1, 0, 0, 2)
    assert not is_refuted(game.games[0], 3, WRONG)
    assert stock_size(game.games[0], 2) == 1


@pytest.mark.parametrize(
    ("turns", "played"), [(0, [1, 1, 1, 1, 1]), (2, [0, 1, 1, 1, 1]), (4, [0, 1, 1, 1, 1]), (5, [0, 1, 1, 1, 0])]
)
def test_a_new_card_keeps_the_box_off_and_its_drawer_away(turns, played):
    game = Staged(roll="P", drawing_turns=turns)
    game.door(1)
    game.guess(1)
    game.refill(from_card=True)
    found = [(game.idle_turn(), game.state.on_board[1]) for _ in played]
    assert found == [(was_played, turn >= turns) for turn, was_played in enumerate(played)]


def test_an_away_players_other_box_stays_in_play_and_scores_for_them():
    game = Staged(doors={5: "PI"})
    game.state.on_board[1], game.state.turns_off[1] = 0, 2
    game.turn("P")
    assert game.at(Action.DOOR, 1) not in game.legal_actions()
    game.door(5)
    assert is_away(game.games[0], 1)
    game.guess(5)
    assert game.progress[1] == 2


def test_a_guessed_joker_goes_to_its_guesser_and_a_discarded_one_stays():
    game = Staged(roll="P")
    game.door(5)
    game.guess(5)
    assert (game.state.seat, game.state.drawer[5], game.progress[1]) == (0, 0, 2)
    game = Staged(doors={5: "PIX"}, roll="O")
    game.door(5)
    game.guessers_of_round()
    assert game.state.seat == 1


def test_six_players_and_an_empty_stock_refill_from_a_card():
    for game in (Staged(6), Staged(4)):
        game.state.slot[:] = 0
        game.turn("P")
        game.door(1)
        game.guess(1)
        assert game.legal_actions() == [Action.NEW_CARD]


@pytest.mark.parametrize(("progress", "winner", "after"), [([35, 35], 0, [36, 35]), ([5, 35], 1, [8, 36])])
def test_the_guesser_wins_a_tie_and_the_game_ends_at_once(progress, winner, after):
    game = Staged(progress=progress, roll="P")
    game.door(1)
    game.guess(1)
    assert (game.state.winner, game.progress[:2], game.events[-1][0]) == (winner, after, Event.END)


def test_a_game_is_truncated_once_its_last_turn_and_refill_are_complete():
    game = Staged(roll="P", max_turns=1)
    game.door(1)
    game.guess(1)
    assert game.state.phase == Phase.FILL
    game.refill()
    assert (game.state.phase, game.state.winner) == (Phase.OVER, -1)


@pytest.mark.parametrize("action", [-1, Action.PASS, Action.PUSH, Action.WORD, 10**9])
def test_an_illegal_action_names_the_legal_ones_and_changes_nothing(action):
    game = Staged(roll="P")
    before = game.games.copy()
    with pytest.raises(IllegalActionError, match=r"17 \(open or close the door of box 0\)"):
        game.play(action)
    assert np.array_equal(before, game.games)


@pytest.mark.parametrize(
    "settings",
    [
        {"players": 2},
        {"players": 7},
        {"players": 4.0},
        {"shortcut_to": 6},
        {"shortcut_from": 4},
        {"max_turns": 0},
        {"drawing_turns": -1},
        {"wrong_guess_penalty": True},
    ],
)
def test_settings_outside_the_rules_are_refused(settings):
    with pytest.raises(PixoError, match=next(iter(settings))):
        Rules(**settings)
