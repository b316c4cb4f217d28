"""A training's games against one opponent. They go on from batch to batch, and one that ends is followed by another."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.harness.agents import Slices
from pixo_ai.harness.casting import Casting, actions_of
from pixo_ai.harness.episodes import Episodes, Observations, sheets_of, vectors_of
from pixo_ai.harness.players import Player
from pixo_ai.harness.stepper import Stepped, Stepper
from pixo_ai.harness.turns import Turns
from pixo_ai.learning.config import SELF
from pixo_ai.learning.policy import Policy

# A checkpoint cannot hold episodes, so it holds the actions since the last reset, and they are played again.
# Every so many steps all games start anew, which keeps that short.
STEPS_BETWEEN_RESETS = 1024

Ask = Callable[[np.ndarray], np.ndarray]  # from some rows to the actions of an agent in them


class Games:
    """A chair is one seat of one game, numbered `row * players + seat`.

    Args:
        episodes: One seat's, with any opponents inside them, or `Turns`, of which every seat is played here.
        policy: Whose features describe the views.
        seed: Of all the games. Its last number tells them from the training's other games.
        opponent: In `Turns`, who has the other seats: `self`, `past` or a player.

    Attributes:
        teacher: Asks the agent that is imitated, if there is one.
        rival: Asks the opponent, if that is a player.
    """

    def __init__(self, episodes: Episodes, policy: Policy, seed: list[int], opponent: Any = SELF) -> None:
        self.episodes: Any = episodes
        self.stepper = Stepper(episodes)
        self.rows = self.stepper.rows
        self.players = episodes.players if isinstance(episodes, Turns) else 1
        self.table_size = self.players  # with the opponents that are inside the episodes
        self.policy = policy
        self.seed = seed
        self.opponent = opponent
        self.teacher: Ask | None = None
        self.rival: Ask | None = None
        self.reset(0)

    def reset(self, number: int) -> None:
        self.resets = number
        self.played: list[np.ndarray] = []
        self.was_taught = False
        self.returns = np.zeros((len(self.rows), self.players))
        self.is_new = np.ones(self.returns.size, np.bool_)  # whether a chair has yet to decide anything
        self.stepper.reset(int(np.random.default_rng([*self.seed, number]).integers(2**52)), self.rows)

    def reset_if_due(self) -> bool:
        if is_due := len(self.played) >= STEPS_BETWEEN_RESETS:
            self.reset(self.resets + 1)
        return is_due

    def chairs_to_act(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.players == 1 else rows * self.players + self.episodes.seats(rows)

    def is_learners(self, chairs: np.ndarray) -> np.ndarray:
        """Against another, the learner has one seat, which follows from the game's seed."""
        if self.opponent == SELF:
            return np.ones(len(chairs), np.bool_)
        rows, seats = np.divmod(chairs, self.players)
        return seats == random_numbers(self.stepper.seeds[rows], Purpose.LEARNER) % self.players

    def features(self, observations: Observations, chairs: np.ndarray) -> np.ndarray:
        return self.policy.features_of(vectors_of(observations), sheets_of(observations))

    def labels(self, chairs: np.ndarray) -> np.ndarray:
        return np.asarray(self.episodes.labels(chairs // self.players), np.int64)

    def moments(self, chairs: np.ndarray) -> np.ndarray:
        """A number for each chair's view as it is now, which no other view of the batch has."""
        return self.seed[-1] << 48 | len(self.played) << 24 | chairs

    def is_midway(self, observations: Observations) -> np.ndarray:
        """Whether a view is in the middle of a move, so that the seat's last decision is judged by a later one."""
        return np.zeros(len(vectors_of(observations)), np.bool_)

    def last_views(self, chairs: np.ndarray) -> tuple[Observations, np.ndarray]:
        """Of games that have ended. A seat that was not to act has no mask of its own, so all is legal for it."""
        if self.players == 1:
            return self.stepper.show(chairs)
        mask = np.ones((len(chairs), self.episodes.actions), np.bool_)
        return self.episodes.view(*np.divmod(chairs, self.players)), mask

    def step(self, chairs: np.ndarray, actions: np.ndarray) -> tuple[Stepped, np.ndarray]:
        """Play an action in every game. Returns also what that pays each seat. Ended games wait for `restart`."""
        stepped = self.stepper.step(actions)
        self.played.append(actions.astype(np.min_scalar_type(self.episodes.actions)))
        self.is_new[chairs] = False
        paid = stepped.rewards[:, None] if self.players == 1 else self.episodes.paid
        self.returns += paid
        return stepped, paid

    def restart(self, rows: np.ndarray) -> None:
        self.stepper.reset(None, rows)
        self.returns[rows] = 0
        self.is_new.reshape(self.returns.shape)[rows] = True

    def seated(self, player: Player, briefing: Any, slices: Slices) -> Ask:
        """Prepare an agent to be asked for decisions in these games."""
        agent = Casting().agent_for(player, replace(briefing, capacity=self.returns.size))

        def ask(rows: np.ndarray) -> np.ndarray:
            chairs = self.chairs_to_act(rows)
            decisions = self.stepper.decisions(rows, slices, player.privileged)
            return actions_of(player.name, agent, replace(decisions, games=chairs, new_game=self.is_new[chairs]))

        return ask

    def arrays(self) -> dict[str, np.ndarray]:
        return {"resets": np.array([self.resets]), "played": np.array(self.played), "taught": np.array(self.was_taught)}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        """The agents are asked again, so that any memory of theirs comes back too."""
        self.reset(int(arrays["resets"][0]))
        self.was_taught = bool(arrays.get("taught", False))
        for actions in arrays["played"]:
            self.stepper.show(self.rows)
            chairs = self.chairs_to_act(self.rows)
            is_learners = self.is_learners(chairs)
            for ask, is_asked in ((self.was_taught and self.teacher, is_learners), (self.rival, ~is_learners)):
                if ask and is_asked.any():
                    ask(self.rows[is_asked])
            self.step(chairs, actions.astype(np.int64))
            if self.stepper.is_over.any():
                self.restart(np.flatnonzero(self.stepper.is_over))
