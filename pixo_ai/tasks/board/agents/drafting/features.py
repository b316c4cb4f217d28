"""What a drawer can go by: its position, and how its eyes fare on each draft. Which door is which does not matter."""

import numpy as np

from pixo_ai.drawings.doors import DOORS, VIEWS
from pixo_ai.tasks.board.agents.protocol import Decisions
from pixo_ai.tasks.board.game.actions import CHOICES, Action
from pixo_ai.tasks.board.game.rules import BOXES, DRAWER_POINTS, ROUND_POINTS, SEATS
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import Layout, named

VERSION = 1  # raise it when a feature changes, so that a stored drafter is refused
OPEN_DOORS = np.array([view.bit_count() for view in range(VIEWS)])
BY_DOORS = [np.flatnonzero(count == OPEN_DOORS) for count in range(1, DOORS + 1)]
# Multiplying by it takes the mean over the views with one door open, with two, with three and with four.
MEAN_BY_DOORS = np.array([np.isin(range(VIEWS), views) / len(views) for views in BY_DOORS], np.float32).T
FAR = 24  # steps: a lap of the printed board, with every shortcut
STEPS_A_RIVAL = 4  # the lead that makes a pawn e times as likely to win, roughly

CIRCUMSTANCES = ("always", "leading", "early", "near_finish", "rival_near_finish", "joker", "has_stock", "setting_up")
QUALITIES = tuple(f"{what}_{doors}" for what in ("named", "sure", "decoy", "near") for doors in range(1, DOORS + 1))


def drafting_rows(decisions: Decisions) -> np.ndarray:
    """The decisions that are a choice among drafts."""
    if decisions.mask.shape[1] == CHOICES:
        return np.zeros(0, np.int64)
    return np.flatnonzero((decisions["phase"][:, Phase.ROAD] > 0) & ~decisions.mask[:, Action.ROAD_DOOR])


def layout_of(decisions: Decisions) -> Layout:
    return Layout.of(decisions.observation.shape[1], decisions.mask.shape[1])


def _steps(observations: np.ndarray) -> np.ndarray:
    """To the finish, for each seat. One that is absent is far behind."""
    steps = named(observations, "steps_left") * BOXES * named(observations, "rules")[:, :1]
    return np.where(named(observations, "present") > 0, np.minimum(steps.round(), 2 * FAR), 4 * FAR)


def _race_chances(steps: np.ndarray) -> np.ndarray:
    odds = np.exp(-steps / STEPS_A_RIVAL)
    return odds / odds.sum(1, keepdims=True)


def circumstances(observations: np.ndarray) -> np.ndarray:
    """`[decisions, CIRCUMSTANCES]`."""
    steps = _steps(observations)
    players = named(observations, "present").sum(1)
    columns = {
        "always": np.ones(len(steps)),
        "leading": _race_chances(steps)[:, 0] - 1 / players,
        "early": np.minimum(steps.min(1) / FAR, 1),
        "near_finish": steps[:, 0] <= 2 * DRAWER_POINTS,
        "rival_near_finish": steps[:, 1:].min(1) <= ROUND_POINTS,
        "joker": (named(observations, "joker") * named(observations, "focus")).sum(1),
        "has_stock": named(observations, "stock")[:, 0] > 0,
        "setting_up": named(observations, "clock")[:, 0] == 0,
    }
    return np.stack([columns[name] for name in CIRCUMSTANCES], 1, dtype=np.float32)


def position_features(observations: np.ndarray) -> np.ndarray:
    """`circumstances`, and the rest of what tells who will win."""
    steps = _steps(observations)
    present = named(observations, "present")
    is_own = named(observations, "drawer")[..., 0]
    on_board = named(observations, "on_board")
    closed = DOORS - named(observations, "open").sum(2)
    prospects = named(observations, "belief")[..., 0] * closed * on_board / DOORS
    own_ranks = (named(observations, "own_rank") @ MEAN_BY_DOORS) * on_board[..., None]
    parts = [
        circumstances(observations),
        present[:, 3:],
        steps * present / FAR,
        np.minimum(np.sort(steps[:, 1:], 1)[:, :2] / FAR, 1),
        np.minimum(steps[:, :1] / (2 * DRAWER_POINTS + 1), 1),
        _race_chances(steps),
        named(observations, "mover"),
        named(observations, "skips_next"),
        named(observations, "stock") * 2,
        (named(observations, "joker")[..., None] * named(observations, "drawer")).sum(1),
        np.sort(prospects * (1 - is_own), 1)[:, -3:],
        (prospects * is_own).sum(1, keepdims=True),
        own_ranks.sum(1),
        (named(observations, "held_probability") @ MEAN_BY_DOORS).sum(1) / 2,
        on_board.sum(1, keepdims=True) / SEATS,
    ]
    return np.concatenate(parts, 1, dtype=np.float32)


def _by_view(observations: np.ndarray, drafts: int) -> list[np.ndarray]:
    """`[decisions, drafts, views]` each: the eyes name it; are sure of it; are sure of a wrong word; rank it high."""
    near = named(observations, "draft_rank")[:, :drafts]
    is_named = near == 1
    decoy = named(observations, "draft_confidence")[:, :drafts] * ~is_named
    return [is_named.astype(np.float32), named(observations, "draft_probability")[:, :drafts], decoy, near]


def qualities(observations: np.ndarray, drafts: int) -> np.ndarray:
    """`[decisions, drafts, QUALITIES]`: means over the views with as many doors open."""
    return np.concatenate([values @ MEAN_BY_DOORS for values in _by_view(observations, drafts)], -1)


def draft_features(observations: np.ndarray, drafts: int) -> np.ndarray:
    """`qualities`, and for each number of open doors the views from the worst to the best."""
    _, sure, decoy, _ = _by_view(observations, drafts)
    in_order = [np.sort(values[..., views]) for values in (sure, decoy) for views in BY_DOORS[:-1]]
    return np.concatenate([qualities(observations, drafts), *in_order], -1)
