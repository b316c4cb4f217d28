"""The columns of a policy's features, by name and in order. `features.py` fills them in, each scaled to about 1.

A stored policy reads them by place, so any change here needs a new `FEATURES_VERSION`. Steps are counted to the
finish. A threat is an opponent's share of the chance that the observer does not win. A rank is 1 over the true word's.
"""

import numpy as np

from pixo_ai.core.records import Float32, Records, Struct, array
from pixo_ai.drawings.doors import DOORS
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, SEATS
from pixo_ai.tasks.board.game.state import Phase


class SeatFeatures(Struct):
    """One seat's place in the race, and what it can hope for."""

    steps: Float32
    inverse_steps: Float32
    within: np.ndarray = array(np.float32, DOORS)  # whether 1 to 4 steps would finish
    turns_until: Float32  # its own
    is_mover: Float32
    skips_next: Float32
    has_stock: Float32
    stock: Float32
    exposed: Float32  # the eyes' confidence in its boxes, summed
    jokers: Float32
    best_guess: Float32  # in expected points
    next_turn: Float32


class TableFeatures(Struct):
    """The decision, the rules, the race as a whole, and the observer."""

    odds: Float32  # half the log-odds of a win
    rivals: Float32  # a quarter of their number
    deciding: np.ndarray = array(np.float32, Phase.ROUND + 1)  # the phase, if the observer is to act
    is_plus: Float32
    is_minus: Float32
    is_round: Float32
    is_fill: Float32
    is_setting_up: Float32
    three_players: Float32
    five_players: Float32
    six_players: Float32
    drawing_turns: Float32
    best_rival_steps: Float32
    best_rival_inverse_steps: Float32
    lead: Float32  # over that rival
    chance: Float32  # to win
    penalty: Float32
    penalty_now: Float32  # which is less near the start
    is_away: Float32
    would_miss_turn: Float32  # by taking a new card
    next_threat: Float32  # of the opponent who plays next
    next_inverse_steps: Float32
    next_can_finish: Float32
    stock_probability: Float32  # of the true word with one door open, summed over the stock
    best_stock_probability: Float32
    stock_ease: Float32
    stock_size: Float32
    own: SeatFeatures


class GuessFeatures(Struct):
    """A guess at a box that is on the board."""

    best: Float32  # the three highest beliefs
    second: Float32
    third: Float32
    best_if_wrong: Float32
    worth: Float32  # in expected points
    worth_elsewhere: Float32
    wins: Float32  # the chance that it finishes the race
    wrong: Float32  # guesses so far
    hope_over_doors: Float32  # the confidence to expect, summed over the doors that might be moved
    worth_over_doors: Float32
    # After the rolled door has been moved.
    closes: Float32
    shows_more: Float32
    starts_round: Float32
    hope_then: Float32
    worth_then: Float32
    wins_then: Float32


class OwnBoxFeatures(Struct):
    """How the next guesses at one of the observer's boxes will fare. `named` is whether the true word comes first."""

    named: Float32
    rank: Float32
    probability: Float32
    rank_with_all_doors: Float32
    named_with_rolled_door: Float32
    rank_with_rolled_door: Float32
    probability_with_rolled_door: Float32
    named_with_any_door: Float32  # means over the doors
    rank_with_any_door: Float32
    probability_with_any_door: Float32
    rank_with_two_doors: Float32


class DrawerFeatures(Struct):
    """The seat that scores if a box is guessed."""

    steps: Float32
    inverse_steps: Float32
    would_finish: Float32
    follows_observer: Float32
    is_mover: Float32
    threat: Float32
    turns_until: Float32
    has_stock: Float32
    skips_next: Float32


class ShortcutFeatures(Struct):
    """The shortcut that runs past a box."""

    is_blocked: Float32
    mine: Float32  # how near the observer is to it
    theirs: Float32  # how near the opponents are, weighted by their threats
    is_in_reach: Float32  # of a right guess at this box
    frees: Float32  # 1 if the rolled door would free it, and -1 if it would block it
    frees_mine: Float32
    frees_theirs: Float32
    blocks_mine: Float32
    blocks_theirs: Float32


class BoxFeatures(Struct):
    """One box, counted from the observer's own."""

    on_board: Float32
    is_own: Float32
    is_joker: Float32
    is_focus: Float32
    wait: Float32
    doors_seen: Float32
    doors_closed: np.ndarray = array(np.float32, DOORS + 1)  # one-hot
    guess: GuessFeatures
    own: OwnBoxFeatures
    drawer: DrawerFeatures
    shortcut: ShortcutFeatures


class OpponentFeatures(Struct):
    """One opponent, and what a push by road would do to it."""

    is_present: Float32
    threat: Float32
    lead: Float32  # the observer's, over it
    follows_observer: Float32
    seat: SeatFeatures
    push: Float32  # the change in its steps
    push_times_threat: Float32
    pushed_to_finish: Float32
    pushed_within_two: Float32
    pushed_within_four: Float32


class SlotFeatures(Struct):
    """One slot of the observer's stock, by the probability of its true word."""

    is_held: Float32
    ease: Float32  # of the word, on `play_train`
    best_door: Float32
    worst_door: Float32
    all_doors: Float32
    by_doors: np.ndarray = array(np.float32, DOORS - 1)  # the mean with 1, 2 and 3 doors open


class DoorFeatures(Struct):
    """One door of the box that is being turned: the true word behind that door alone, and behind the other three."""

    probability_alone: Float32
    probability_without: Float32
    rank_alone: Float32
    rank_without: Float32


class Features(Struct):
    """One observation, in parts. A network shares its weights among the rows of each."""

    table: Records[TableFeatures] = array(TableFeatures, 1)
    boxes: Records[BoxFeatures] = array(BoxFeatures, BOXES)
    opponents: Records[OpponentFeatures] = array(OpponentFeatures, SEATS - 1)
    slots: Records[SlotFeatures] = array(SlotFeatures, CARD_WORDS)
    doors: Records[DoorFeatures] = array(DoorFeatures, DOORS)


class MoveFeatures(Struct):
    """With free doors: one door of one box, and what moving it would do. A row for each follows all other features."""

    is_own: Float32
    is_rolled: Float32
    doors_closed: Float32
    doors_seen: Float32
    best: Float32  # belief, before the move
    closes: Float32
    shows_more: Float32
    starts_round: Float32
    hope: Float32
    worth: Float32  # in expected points
    gain: Float32  # over the best guess at any other box
    wins: Float32
    named: Float32  # of the observer's own drawing, after the move
    rank: Float32
    probability: Float32
    drawer_threat: Float32
    drawer_would_finish: Float32
    hope_times_threat: Float32
    frees_mine: Float32
    frees_theirs: Float32
