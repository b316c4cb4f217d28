"""The scripted agents. `docs/agents.md` says how each plays."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from types import MappingProxyType
from typing import Any

import numpy as np

from pixo_ai.core.errors import check_choice, check_flag
from pixo_ai.core.models import model_named
from pixo_ai.drawings.doors import DOORS
from pixo_ai.harness.agents import Agent, random_legal
from pixo_ai.tasks.board.agents.drafting.choosing import ease, tuned_worths, with_best_drafts, worth
from pixo_ai.tasks.board.agents.protocol import Briefing, Decisions
from pixo_ai.tasks.board.agents.scripted.fitting import fit_deck
from pixo_ai.tasks.board.agents.scripted.plain import act_plainly
from pixo_ai.tasks.board.agents.scripted.position import POSITION
from pixo_ai.tasks.board.agents.scripted.tactics import WEIGHTS, Weights, act_tactically
from pixo_ai.tasks.board.game.actions import CHOICES, FREE_DOOR, FREE_DOORS, Action
from pixo_ai.tasks.board.game.rules import DRAWER_POINTS
from pixo_ai.tasks.board.game.state import Phase
from pixo_ai.tasks.board.table.layout import as_records


@cache
def _tuned() -> dict[str, dict[str, Any]]:
    return json.loads(model_named("baselines").path.read_text(encoding="utf-8"))


def tuned(agent: str, penalty: int) -> Any:
    """What tuning found for this penalty, or else for the nearest that was tuned."""
    by_penalty = _tuned()[agent]
    return by_penalty[min(by_penalty, key=lambda known: abs(int(known) - penalty))]


class Random(Agent):
    def act(self, decisions: Decisions) -> np.ndarray:
        return random_legal(decisions.mask, decisions.streams)


class Scripted(Agent):
    """A compiled script scores the actions as the engine numbers them, and the best legal one is played.

    Args:
        chooses_door: With false, it moves the rolled door even where the rules let it choose.
    """

    reads_beliefs = True

    def __init__(self, chooses_door: bool = True) -> None:
        self.chooses_door = check_flag("chooses_door", chooses_door)

    def prepare(self, briefing: Briefing) -> None:
        self.statistics = fit_deck(briefing.train_deck)
        self.first_free_door = briefing.first_free_door if self.chooses_door else None
        self.scored = CHOICES + (FREE_DOORS if self.first_free_door else 0)

    def run(self, script: Callable[..., None], decisions: Decisions, *settings: Any) -> np.ndarray:
        actions = np.empty(len(decisions), np.int64)
        seen = as_records(decisions.observation)
        masks = decisions.mask
        if self.first_free_door:
            masks = np.concatenate([masks[:, :CHOICES], masks[:, self.first_free_door :]], 1)
        masks = np.ascontiguousarray(masks)
        positions = np.zeros(1, POSITION)
        scores = np.zeros(self.scored)
        script(seen, masks, decisions.streams, positions, scores, actions, self.statistics, *settings)
        if self.first_free_door:
            actions[actions >= FREE_DOOR] += self.first_free_door - FREE_DOOR
        return with_best_drafts(decisions, decisions.with_best_words(actions), self.score_drafts)

    def score_drafts(self, observations: np.ndarray, drafts: int) -> np.ndarray:
        """A drawer scores when it is guessed, so the plain agents take the easiest."""
        return ease(observations, drafts)


class Greedy(Scripted):
    least_confidence = -1.0
    opens_by_belief = False

    def act(self, decisions: Decisions) -> np.ndarray:
        return self.run(act_plainly, decisions, self.opens_by_belief, self.least_confidence)


class Threshold(Greedy):
    def __init__(self, least_confidence: float | None = None, chooses_door: bool = True) -> None:
        super().__init__(chooses_door)
        self.given = least_confidence

    def prepare(self, briefing: Briefing) -> None:
        super().prepare(briefing)
        penalty = briefing.rules.wrong_guess_penalty
        self.least_confidence = float(tuned("threshold", penalty) if self.given is None else self.given)


class Information(Threshold):
    """It guesses as `threshold` does, so that its doors are judged with a sensible guesser under any penalty."""

    opens_by_belief = True


class Tactician(Scripted):
    def __init__(self, weights: Mapping[str, float] | None = None, chooses_door: bool = True) -> None:
        super().__init__(chooses_door)
        self.given = dict(weights or {})  # in place of those that were tuned
        for name in self.given:
            check_choice("weight of the tactician", name, Weights.names())

    def prepare(self, briefing: Briefing) -> None:
        super().prepare(briefing)
        weights = tuned("tactician", briefing.rules.wrong_guess_penalty) | self.given
        self.weights = np.array([tuple(weights[name] for name in Weights.names())], WEIGHTS)
        self.players = briefing.rules.players

    def score_drafts(self, observations: np.ndarray, drafts: int) -> np.ndarray:
        return worth(tuned_worths(self.players), observations, drafts)

    def act(self, decisions: Decisions) -> np.ndarray:
        return self.run(act_tactically, decisions, self.weights)


class Oracle(Tactician):
    """It knows every word, so it keeps doors closed and takes the most points. The rest it plays as the tactician."""

    needs = MappingProxyType({"guess": "words"})
    privileged = True

    def act(self, decisions: Decisions) -> np.ndarray:
        assert decisions.state is not None
        actions = super().act(decisions)
        phase = decisions["phase"].argmax(1)
        state = decisions.state
        drawer, is_open = decisions["drawer"], decisions["open"]
        steps = np.rint(decisions["steps_left"] * 6 * decisions["rules"][:, :1])
        drawer_steps = (drawer @ steps[..., None])[..., 0]
        closed = DOORS - is_open.sum(2)
        is_target = decisions["on_board"] * (1 - drawer[..., 0])

        def worth(closed: np.ndarray) -> np.ndarray:
            loses = (drawer_steps <= DRAWER_POINTS) & (closed < steps[:, :1]) & (closed > 0)
            return is_target * np.where(loses, -1, np.where(closed, closed, DOORS) - 1 / (1 + drawer_steps))

        now = worth(closed)
        best_other = np.where(np.eye(6, dtype=bool), 0, now[:, None]).max(2)

        def door_scores(closes: np.ndarray) -> np.ndarray:
            after = worth(closed + 2 * closes - 1)
            return np.maximum(after, best_other) + 0.01 * (after - now)

        if self.first_free_door:
            doors = np.stack([door_scores(is_open[..., door]) for door in range(DOORS)], 2).reshape(-1, FREE_DOORS)
        else:
            doors = door_scores((is_open @ decisions["face"][:, :DOORS, None])[..., 0])
        for phases, first, scores in (
            ((Phase.DOOR,), self.first_free_door or Action.DOOR, doors),
            ((Phase.GUESS, Phase.ROUND), Action.GUESS, np.pad(now, ((0, 0), (0, 1)))),
        ):
            legal = decisions.mask[:, first : first + scores.shape[1]]
            actions = np.where(np.isin(phase, phases), first + np.where(legal, scores, -np.inf).argmax(1), actions)
        return np.where(phase == Phase.WORD, CHOICES + state["word"][np.arange(len(state)), state["box"]], actions)
