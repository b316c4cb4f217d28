"""PettingZoo's agent-environment cycle, over a table of one game."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from pixo_ai.core.errors import PixoError
from pixo_ai.envs.common import METADATA, NOT_RESET, Camera, SeatSpaces, game_seeds, read_keywords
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
        self.table = Table(Setup(rules, senses, source, split), recorded=1)
        self.words, self.render_mode = self.table.setup.words, settings.get("render_mode")
        self.camera = Camera(self.table, self.render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.outfits = {
            agent: SeatSpaces(self.table, [kind]) for agent, kind in zip(self.possible_agents, senses, strict=True)
        }
        self.action_spaces = {agent: spaces.Discrete(outfit.actions) for agent, outfit in self.outfits.items()}
        self.observation_spaces = {
            agent: spaces.Dict({**outfit.parts(), "action_mask": spaces.Box(0, 1, (outfit.actions,), np.int8)})
            for agent, outfit in self.outfits.items()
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
        self._arrive(self.table.reset(self.seeds, senses=np.arange(len(self.agents))))

    def step(self, action: Any) -> None:
        if not self.agents:
            raise PixoError(NOT_RESET if self.seeds is None else "the game is over. Call reset() for the next.")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
        else:
            self._arrive(self.table.step(np.asarray(action).reshape(-1)))

    def _arrive(self, step: Step) -> None:
        seat, _, rewards, _, terminated, truncated = step.status.item()
        self.agent_selection, self.unread = self.possible_agents[seat], step
        if terminated or truncated:  # the only time that a game pays
            players = len(self.agents)
            self.rewards = {
                agent: 1.0 if won > 0 else -terminated / (players - 1)
                for agent, won in zip(self.agents, rewards, strict=False)
            }
            self._cumulative_rewards = self.rewards.copy()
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
        outfit = self.outfits[agent]
        seen = {
            "observation": step.observation[0, : outfit.size],
            "action_mask": step.mask[0, : outfit.actions].view(np.int8),
        }
        if outfit.sees_pixels and step.sheets is not None:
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
