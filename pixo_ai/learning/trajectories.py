"""Follow each seat from one decision to its next, and credit it with all that it is paid in between."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.harness.episodes import Observations, taken, vectors_of
from pixo_ai.learning.buffer import Buffer
from pixo_ai.learning.games import Games
from pixo_ai.learning.networks import device_of, initial_state, masked_log_softmax, one_step
from pixo_ai.nn.checkpoints import section

NO_DECISIONS = np.zeros((2, 0), np.int64)


@dataclass
class Actors:
    """Who decides in a batch.

    Args:
        network: The learner's.
        narrowed: From its logits and their masks to the masks that it chooses by.
        explore: From its logits and their masks to actions.
        past: A past self, which plays its likeliest action.
        is_taught: Whether the teacher acts for the learner.
    """

    network: nn.Module
    narrowed: Callable[[Tensor, Tensor], Tensor]
    explore: Callable[[Tensor, Tensor], Any]
    past: nn.Module | None
    is_taught: bool


class Trajectories:
    """Of the learner's seats in some games. A decision is open until its seat has its next view, also in a later batch.

    Args:
        games: What is played.
        buffer: Where the views go.
        keeps_observations: For a user's reward.
        keeps_labels: For a supervised loss.
    """

    def __init__(self, games: Games, buffer: Buffer, keeps_observations: bool, keeps_labels: bool) -> None:
        self.games = games
        self.buffer = buffer
        self.keeps_observations = keeps_observations
        self.keeps_labels = keeps_labels
        # Both hold a chair and a row for each of their decisions. Those that are closed are finished transitions.
        self.open = self.closed = NO_DECISIONS
        self.carried: dict[str, np.ndarray] = {}  # between two batches, the rows that those refer to
        states = initial_state(games.policy.network, games.returns.size)
        self.first_states = None if states is None else states.cpu().numpy()
        self.states = None if self.first_states is None else self.first_states.copy()
        self.returns: list[float] = []  # of this batch's finished episodes

    def play(self, actors: Actors, count: int) -> np.ndarray:
        """Play until so many transitions are finished. Returns their rows, seat after seat."""
        games = self.games
        self._begin()
        games.was_taught = actors.is_taught
        while True:
            observations, masks = games.stepper.show(games.rows)
            chairs = games.chairs_to_act(games.rows)
            is_learners = games.is_learners(chairs)
            own = slice(None) if is_learners.all() else is_learners
            rows = None
            if is_learners.any():
                views = taken(observations, own)
                rows = self._note(views, masks[own], chairs[own])
                is_whole = ~games.is_midway(views)
                self._close(chairs[own][is_whole], rows[is_whole])
            if self.closed.shape[1] >= count:
                return self._end(count)
            actions = np.zeros(len(chairs), np.int64)
            if rows is not None:
                actions[own] = self._decide(actors, rows, chairs[own])
            if len(others := np.flatnonzero(~is_learners)):
                if games.rival:
                    actions[others] = games.rival(others)
                else:
                    features = games.features(taken(observations, others), chairs[others])
                    logits = self._think(actors.past, features, chairs[others])[0].cpu().numpy()
                    actions[others] = np.where(masks[others], logits, -np.inf).argmax(1)
            self._step(chairs, actions)

    def _begin(self) -> None:
        self.returns = []
        if self.games.reset_if_due():
            self.open = self.closed = NO_DECISIONS
            self._forget(np.arange(self.games.returns.size))
        elif self.carried:
            first = self.buffer.count
            rows = self.buffer.add(self.carried)
            self.buffer["following"][rows] += first
            self.open, self.closed = (decisions + np.array([[0], [first]]) for decisions in (self.open, self.closed))

    def _end(self, count: int) -> np.ndarray:
        """The open decisions wait for the next batch, and so do the transitions that this one has no room for."""
        chairs, rows = self.closed[:, :count]
        spare = self.closed[:, count:]
        kept = np.unique(np.concatenate([self.open[1], spare[1], self.buffer["following"][spare[1]]]))
        self.carried = self.buffer.copies(kept)
        self.carried["following"] = kept.searchsorted(self.carried["following"])
        self.open, self.closed = (np.stack([part[0], kept.searchsorted(part[1])]) for part in (self.open, spare))
        return rows[np.argsort(chairs, kind="stable")]

    def _forget(self, chairs: np.ndarray) -> None:
        if self.states is not None and self.first_states is not None:
            self.states[chairs] = self.first_states[chairs]

    def _note(self, observations: Observations, masks: np.ndarray, chairs: np.ndarray) -> np.ndarray:
        columns = {"features": self.games.features(observations, chairs), "masks": masks}
        if self.states is not None:
            columns["states"] = self.states[chairs]
        if self.keeps_observations:
            columns["observations"] = vectors_of(observations)
        if self.keeps_labels:
            columns["labels"] = self.games.labels(chairs)
        return self.buffer.add(columns | {"moments": self.games.moments(chairs)})

    def _close(self, chairs: np.ndarray, views: np.ndarray) -> None:
        """These views are what followed the open decisions of their chairs."""
        view_of_chair = np.full(self.games.returns.size, -1)
        view_of_chair[chairs] = views
        following = view_of_chair[self.open[0]]
        closes = following >= 0
        self.buffer["following"][self.open[1, closes]] = following[closes]
        self.closed = np.concatenate([self.closed, self.open[:, closes]], 1)
        self.open = self.open[:, ~closes]

    @torch.no_grad()
    def _think(self, network: Any, features: np.ndarray, chairs: np.ndarray) -> tuple[Tensor, Tensor]:
        device = device_of(network)
        state = None if self.states is None else torch.from_numpy(self.states[chairs]).to(device)
        logits, values, state = one_step(network, torch.from_numpy(features).to(device), state)
        if self.states is not None:
            self.states[chairs] = state.cpu().numpy()
        return logits, values

    @torch.no_grad()
    def _decide(self, actors: Actors, rows: np.ndarray, chairs: np.ndarray) -> np.ndarray:
        games, buffer = self.games, self.buffer
        latest = slice(rows[0], rows[-1] + 1)
        masks = torch.from_numpy(buffer["masks"][latest])
        logits, values = self._think(actors.network, buffer["features"][latest], chairs)
        is_taught = actors.is_taught and games.teacher is not None
        if not is_taught:
            masks.copy_(actors.narrowed(logits, masks.to(logits.device)))  # into the buffer
        log_probabilities = masked_log_softmax(logits.cpu(), masks).numpy()
        if not np.isfinite(log_probabilities).all():
            raise FloatingPointError
        if is_taught and games.teacher:
            actions = games.teacher(chairs // games.players)
        else:
            actions = torch.as_tensor(actors.explore(logits, masks.to(logits.device))).cpu().numpy()
        buffer["actions"][latest] = actions
        buffer["values"][latest] = values.cpu().numpy()
        # An action that does not exist is refused when it is played.
        played = buffer["actions"][latest, None].clip(0, masks.shape[1] - 1)
        buffer["log_probabilities"][latest] = np.take_along_axis(log_probabilities, played, 1)[:, 0]
        self.open = np.concatenate([self.open, [chairs, rows]], 1)
        return actions

    def _step(self, chairs: np.ndarray, actions: np.ndarray) -> None:
        games, buffer = self.games, self.buffer
        stepped, paid = games.step(chairs, actions)
        buffer["rewards"][self.open[1]] += paid.ravel()[self.open[0]]
        if not len(ended := np.flatnonzero(games.stepper.is_over)):
            return
        chairs = (ended[:, None] * games.players + np.arange(games.players)).ravel()
        self.returns += games.returns.ravel()[chairs[games.is_learners(chairs)]].tolist()
        waiting, rows = self.open[:, games.stepper.is_over[self.open[0] // games.players]]
        if len(rows):
            buffer["terminated"][rows] = stepped.terminated[waiting // games.players]
            buffer["truncated"][rows] = stepped.truncated[waiting // games.players]
            waiting = np.unique(waiting)
            self._close(waiting, self._note(*games.last_views(waiting), waiting))
        self._forget(chairs)
        games.restart(ended)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = self.games.arrays() | {"open": self.open, "closed": self.closed}
        arrays |= {f"carried/{name}": column for name, column in self.carried.items()}
        return arrays if self.states is None else arrays | {"states": self.states.copy()}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.games.restore(arrays)
        self.carried = section(arrays, "carried/")
        self.open, self.closed = (arrays.get(name, NO_DECISIONS) for name in ("open", "closed"))
        if self.states is not None:
            self.states[:] = arrays["states"]
