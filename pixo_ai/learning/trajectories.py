"""Follow each seat from one decision to its next, and credit it with all that it is paid in between."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.harness.episodes import Observations, taken, vectors_of
from pixo_ai.learning.games import Games
from pixo_ai.learning.networks import device_of, initial_state, masked_log_softmax, one_step
from pixo_ai.learning.notes import Notes
from pixo_ai.nn.checkpoints import section

NONE = -1


@dataclass
class Actors:
    """Who decides in a batch.

    Args:
        network: The learner's.
        explore: From its logits and their masks to actions.
        past: A past self, which plays its likeliest action.
        is_taught: Whether the teacher acts for the learner.
    """

    network: nn.Module
    explore: Callable[[Tensor, Tensor], Any]
    past: nn.Module | None
    is_taught: bool


class Trajectories:
    """Of the learner's seats in some games. A decision is open until its seat has its next view, also in a later batch.

    Args:
        games: What is played.
        notes: Where the views go.
        keeps_observations: For a user's reward.
    """

    def __init__(self, games: Games, notes: Notes, keeps_observations: bool) -> None:
        self.games = games
        self.notes = notes
        self.keeps_observations = keeps_observations
        self.open = np.full(games.returns.size, NONE)  # for each chair, the row of its open decision
        self.carried: dict[str, np.ndarray] = {}  # the open decisions between two batches, and their `chairs`
        states = initial_state(games.policy.network, len(self.open))
        self.first_states = None if states is None else states.cpu().numpy()
        self.states = None if self.first_states is None else self.first_states.copy()
        self.closed: list[np.ndarray] = []  # the chairs and the rows of this batch's finished transitions
        self.returns: list[float] = []  # of its finished episodes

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
            rows = self._note(taken(observations, own), masks[own], chairs[own]) if is_learners.any() else None
            if sum(part.shape[1] for part in self.closed) >= count:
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
        self.closed = []
        self.returns = []
        self.open.fill(NONE)
        if self.games.reset_if_due():
            self._forget(np.arange(len(self.open)))
        elif self.carried:
            columns = dict(self.carried)
            chairs = columns.pop("chairs")
            self.open[chairs] = self.notes.add(columns)

    def _end(self, count: int) -> np.ndarray:
        waiting = np.flatnonzero(self.open != NONE)
        self.carried = self.notes.copies(self.open[waiting]) | {"chairs": waiting}
        chairs, rows = np.concatenate(self.closed, 1)[:, :count]
        return rows[np.argsort(chairs, kind="stable")]

    def _forget(self, chairs: np.ndarray) -> None:
        if self.states is not None and self.first_states is not None:
            self.states[chairs] = self.first_states[chairs]

    def _note(self, observations: Observations, masks: np.ndarray, chairs: np.ndarray) -> np.ndarray:
        """Write down some views, which close the open decisions of their chairs."""
        columns = {"features": self.games.features(observations, chairs), "masks": masks}
        if self.states is not None:
            columns["states"] = self.states[chairs]
        if self.keeps_observations:
            columns["observations"] = vectors_of(observations)
        rows = self.notes.add(columns)
        earlier = self.open[chairs]
        was_open = earlier != NONE
        self.notes["following"][earlier[was_open]] = rows[was_open]
        self.closed.append(np.stack([chairs[was_open], earlier[was_open]]))
        self.open[chairs] = NONE
        return rows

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
        games, notes = self.games, self.notes
        latest = slice(rows[0], rows[-1] + 1)
        masks = torch.from_numpy(notes["masks"][latest])
        logits, values = self._think(actors.network, notes["features"][latest], chairs)
        log_probabilities = masked_log_softmax(logits.cpu(), masks).numpy()
        if not np.isfinite(log_probabilities).all():
            raise FloatingPointError
        if actors.is_taught and games.teacher:
            actions = games.teacher(chairs // games.players)
        else:
            actions = torch.as_tensor(actors.explore(logits, masks.to(logits.device))).cpu().numpy()
        notes["actions"][latest] = actions
        notes["values"][latest] = values.cpu().numpy()
        # An action that does not exist is refused when it is played.
        played = notes["actions"][latest, None].clip(0, masks.shape[1] - 1)
        notes["log_probabilities"][latest] = np.take_along_axis(log_probabilities, played, 1)[:, 0]
        self.open[chairs] = rows
        return actions

    def _step(self, chairs: np.ndarray, actions: np.ndarray) -> None:
        games, notes = self.games, self.notes
        stepped, paid = games.step(chairs, actions)
        is_open = self.open != NONE
        notes["rewards"][self.open[is_open]] += paid.ravel()[is_open]
        if not len(ended := np.flatnonzero(games.stepper.is_over)):
            return
        chairs = (ended[:, None] * games.players + np.arange(games.players)).ravel()
        self.returns += games.returns.ravel()[chairs[games.is_learners(chairs)]].tolist()
        if len(waiting := chairs[is_open[chairs]]):
            notes["terminated"][self.open[waiting]] = stepped.terminated[waiting // games.players]
            notes["truncated"][self.open[waiting]] = stepped.truncated[waiting // games.players]
            self._note(*games.last_views(waiting), waiting)
        self._forget(chairs)
        games.restart(ended)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = self.games.arrays() | {f"open/{name}": column for name, column in self.carried.items()}
        return arrays if self.states is None else arrays | {"states": self.states.copy()}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.games.restore(arrays)
        self.carried = section(arrays, "open/")
        if self.states is not None:
            self.states[:] = arrays["states"]
