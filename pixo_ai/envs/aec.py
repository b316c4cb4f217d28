"""PettingZoo's agent-environment cycle, over a table of one game."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from pixo_ai.core.errors import PixoError
from pixo_ai.envs.common import METADATA, NOT_RESET, Camera, SeatSpaces, game_seeds, read_keywords, shaping_for
from pixo_ai.game.record import Line
from pixo_ai.table.privileged import full_state, state_bounds
from pixo_ai.table.setup import Setup
from pixo_ai.table.table import Step, Table


class PixoAEC(AECEnv):
    """`docs/environment.md` lists the settings."""

    metadata = METADATA | {"is_parallelizable": False}

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        rules, senses, source, split = read_keywords(settings)
        self.shaping = shaping_for(settings, 1, rules.players)
        self.table = Table(Setup(rules, senses, source, split), recorded=1)
        self.words, self.render_mode = self.table.setup.words, settings.get("render_mode")
        self.camera = Camera(self.table, self.render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.seat_spaces = {
            agent: SeatSpaces(self.table, [kind]) for agent, kind in zip(self.possible_agents, senses, strict=True)
        }
        self.action_spaces = {agent: spaces.Discrete(seat.actions) for agent, seat in self.seat_spaces.items()}
        self.observation_spaces = {
            agent: spaces.Dict({**seat.parts(), "action_mask": spaces.Box(0, 1, (seat.actions,), np.int8)})
            for agent, seat in self.seat_spaces.items()
        }
        self.state_space = spaces.Box(*state_bounds(self.table))
        self.agents: list[str] = []
        self.seeds: np.ndarray | None = None
        self.unread: Step | None = None  # the view of the seat to act, until somebody takes it

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.seeds = game_seeds(seed, self.seeds, 1)
        self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        step = self.table.reset(self.seeds, senses=np.arange(len(self.agents)))
        if self.shaping:
            self.shaping.start(step)
        self._arrive(step)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise PixoError(NOT_RESET if self.seeds is None else "the game is over. Call reset() for the next.")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
        else:
            step = self.table.step(np.asarray(action).reshape(-1))
            self._cumulative_rewards[self.agent_selection] = 0.0
            self._arrive(step)

    def _arrive(self, step: Step) -> None:
        seat, _, rewards, _, terminated, truncated = step.status.item()
        self.agent_selection, self.unread = self.possible_agents[seat], step
        if terminated or truncated or self.shaping:
            loss = -terminated / (len(self.agents) - 1)
            self.rewards = {agent: 1.0 if won > 0 else loss for agent, won in zip(self.agents, rewards, strict=False)}
            if self.shaping:
                for agent, change in zip(self.agents, self.shaping.change(step)[0].tolist(), strict=True):
                    self.rewards[agent] += change
            self._accumulate_rewards()
        if terminated or truncated:
            self.terminations, self.truncations = (
                dict.fromkeys(self.agents, terminated),
                dict.fromkeys(self.agents, truncated),
            )
            self.unread = None

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        if self.seeds is None:
            raise PixoError(NOT_RESET)
        if self.unread is not None and agent == self.agent_selection:
            step, self.unread = self.unread, None
        else:
            step = self.table.observe(self.possible_agents.index(agent))
        seat = self.seat_spaces[agent]
        seen = {
            "observation": step.observation[0, : seat.size],
            "action_mask": step.mask[0, : seat.actions].view(np.int8),
        }
        if seat.sees_pixels and step.sheets is not None:
            seen["sheets"] = step.sheets[0]
        return seen

    def state(self) -> np.ndarray:
        return full_state(self.table)

    def record(self) -> list[Line]:
        """This game's events so far. They name every word, so they are for the experimenter, not for a seat."""
        return self.table.record()

    def render(self) -> Any:
        return self.camera.frame()

    def close(self) -> None:
        """It holds nothing open."""
