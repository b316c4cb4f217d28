"""A task in which several players take turns, and one seat's episodes of it."""

from typing import Any

import numpy as np
from gymnasium import spaces

from pixo_ai.core.chance import Purpose, random_numbers
from pixo_ai.core.errors import PixoError
from pixo_ai.harness.agents import AgentError, Slices, TaskDecisions
from pixo_ai.harness.casting import actions_of
from pixo_ai.harness.episodes import Episodes, Observations, Transition, sheets_of, vectors_of
from pixo_ai.harness.seeds import streams_of


class Turns(Episodes):
    """A batch of games in which players take turns. Write `reset`, `seats`, `view`, `mask` and `play`.

    `reset` and `mask` are as in `Episodes`, and the mask is that of the seat to act. A seat has won if its rewards add
    up to more than 0.

    Args:
        count: How many games run side by side.
        observation_space: Of one seat, as in `Episodes`.
        actions: How many there are.
        players: How many seats each game has.
    """

    def __init__(self, count: int, observation_space: spaces.Space[Any], actions: int, players: int) -> None:
        super().__init__(count, observation_space, actions)
        self.players = players
        self.paid = np.zeros((count, players), np.float32)  # by each game's last step

    def seats(self, rows: np.ndarray) -> np.ndarray:
        """The seat that is to act in each game. In one that is over, any seat will do.

        Args:
            rows: Of any games.
        """
        raise NotImplementedError("turns need a seats(rows) method")

    def view(self, rows: np.ndarray, seats: np.ndarray) -> Observations:
        """All that a seat may know, and nothing else.

        Args:
            rows: Of any games, also of those that are over. One may come several times.
            seats: One for each row.
        """
        raise NotImplementedError("turns need a view(rows, seats) method")

    def play(self, rows: np.ndarray, actions: np.ndarray) -> Transition:
        """Play for the seats to act. Return every seat's rewards, `[rows, players]`, `terminated` and `truncated`.

        Args:
            rows: Games that are not over.
            actions: A legal one for each.
        """
        raise NotImplementedError("turns need a play(rows, actions) method")

    def observe(self, rows: np.ndarray) -> Observations:
        """What the seats to act see.

        Args:
            rows: Of any games.
        """
        return self.view(rows, self.seats(rows))

    def step(self, rows: np.ndarray, actions: np.ndarray) -> Transition:
        """`play`, with the rewards of the seats that acted.

        Args:
            rows: Games that are not over.
            actions: A legal one for each.
        """
        movers = np.array(self.seats(rows))
        rewards, terminated, truncated = self.play(rows, actions)
        if np.shape(rewards) != (len(rows), self.players):
            raise PixoError(f"play must return rewards of shape {len(rows), self.players}, not {np.shape(rewards)}.")
        self.paid[rows] = rewards
        return self.paid[rows, movers], terminated, truncated


class Opposed(Episodes):
    """One seat's episodes, with an agent in the other seats. The seat follows from the seed.

    Args:
        turns: The games.
        name: The agent's.
        agent: Prepared, with a capacity for every seat of every game.
        slices: Of the task's observations.
    """

    def __init__(self, turns: Turns, name: str, agent: Any, slices: Slices) -> None:
        super().__init__(turns.count, turns.observation_space, turns.actions)
        self.turns = turns
        self.name = name
        self.agent = agent
        self.slices = dict(slices)
        self.narrator = turns.narrator
        self.seeds, self.seat = np.zeros((2, turns.count), np.int64)
        self.decided = np.zeros((turns.count, turns.players), np.int64)  # how often each seat has
        self.owed = np.zeros(turns.count, np.float32)
        self.terminated, self.truncated = np.zeros((2, turns.count), np.bool_)

    def reset(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        self.turns.reset(rows, seeds)
        self.seeds[rows] = seeds
        self.seat[rows] = random_numbers(seeds, Purpose.LEARNER) % self.turns.players
        for array in (self.decided, self.owed, self.terminated, self.truncated):
            array[rows] = 0
        self._let_others_play(rows)

    def step(self, rows: np.ndarray, actions: np.ndarray) -> Transition:
        goes_on = ~self._is_over(rows)  # a game may have ended before this seat's first turn
        if goes_on.any():
            self._play(rows[goes_on], actions[goes_on])
        self._let_others_play(rows)
        rewards = self.owed[rows]
        self.owed[rows] = 0
        return rewards, self.terminated[rows], self.truncated[rows]

    def _is_over(self, rows: np.ndarray) -> np.ndarray:
        return self.terminated[rows] | self.truncated[rows]

    def _play(self, rows: np.ndarray, actions: np.ndarray) -> None:
        self.decided[rows, self.turns.seats(rows)] += 1
        _, self.terminated[rows], self.truncated[rows] = self.turns.step(rows, actions)
        self.owed[rows] += self.turns.paid[rows, self.seat[rows]]

    def _let_others_play(self, rows: np.ndarray) -> None:
        while len(rows := rows[~self._is_over(rows) & (self.turns.seats(rows) != self.seat[rows])]):
            seats = self.turns.seats(rows)
            observations = self.turns.observe(rows)
            mask = np.array(self.turns.mask(rows), np.bool_)
            decisions = TaskDecisions(
                observation=vectors_of(observations),
                mask=mask.copy(),
                games=rows * self.turns.players + seats,
                new_game=self.decided[rows, seats] == 0,
                streams=streams_of(self.seeds[rows], self.decided[rows].sum(1), Purpose.STAND_IN),
                sheets=sheets_of(observations),
                slices=self.slices,
                narrator=self.narrator,
            )
            actions = actions_of(self.name, self.agent, decisions)
            if not (mask & (np.arange(self.actions) == actions[:, None])).any(1).all():
                raise AgentError(f"the agent {self.name} broke a rule. Choose among those that decisions.mask allows.")
            self._play(rows, actions)

    def observe(self, rows: np.ndarray) -> Observations:
        return self.turns.view(rows, self.seat[rows])

    def mask(self, rows: np.ndarray) -> np.ndarray:
        return np.where(self._is_over(rows)[:, None], True, self.turns.mask(rows))

    def measures(self, rows: np.ndarray) -> Any:
        return self.turns.measures(rows)

    def hidden(self, rows: np.ndarray) -> np.ndarray:
        return self.turns.hidden(rows)

    def text(self, row: int) -> str:
        return self.turns.text(row)

    def picture(self, row: int) -> np.ndarray:
        return self.turns.picture(row)
