"""PettingZoo's agent-environment cycle, over a table of one game."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from pixo_ai.core.errors import PixoError, check_flag
from pixo_ai.harness.camera import METADATA, Camera
from pixo_ai.harness.rewards import WIN, Transitions, own_reward
from pixo_ai.harness.seeds import episode_seeds
from pixo_ai.harness.stepper import NOT_RESET
from pixo_ai.tasks.board.envs.manual import ENV_NAME, with_shared_help
from pixo_ai.tasks.board.envs.rendering import TableFrames
from pixo_ai.tasks.board.envs.rewards import PROGRESS, REWARDS, ProgressReward
from pixo_ai.tasks.board.envs.spaces import SeatSpaces
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.table.privileged import full_state, state_bounds
from pixo_ai.tasks.board.table.setup import Setup, read_settings
from pixo_ai.tasks.board.table.table import Step, Table


@with_shared_help
class PixoAEC(AECEnv):
    """PIXO for PettingZoo: the agents `player_0`, `player_1` and so on take their decisions in turn.

    Each player hides a drawing in a box with four doors. A turn opens or closes a door and guesses at a box, and a
    right guess moves the guesser further the more doors are closed. The first pawn to finish a lap wins.

    An agent observes a dict of `observation`, `action_mask` and, if it sees pixels, `sheets`. An illegal action
    raises a `PixoError`, and leaves the game as it was.

    Args:
        nest_sheets: Whether `observation` is itself a dict of `observation` and `sheets`, for a seat that sees pixels.
            Tianshou needs this, since it passes on nothing but `observation` and the mask.
        **settings: See below.

    Example:
        >>> env = pixo_v0.env(players=3)
        >>> env.reset(seed=0)
        >>> seen, reward, terminated, truncated, info = env.last()
        >>> env.step(env.action_space(env.agent_selection).sample(seen["action_mask"]))
    """

    metadata = METADATA | {"name": ENV_NAME, "is_parallelizable": False}

    def __init__(self, *, nest_sheets: bool = False, **settings: Any) -> None:
        super().__init__()
        self.nests_sheets = check_flag("nest_sheets", nest_sheets)
        rules, senses, source, split = read_settings(settings, also=("render_mode", "reward"))
        reward = settings.get("reward", WIN)
        self.own_reward = own_reward(reward, REWARDS)
        self.shaping = ProgressReward(1, rules.players) if reward == PROGRESS else None
        self.table = Table(Setup(rules, senses, source, split), recorded=1)
        self.words = self.table.setup.words
        self.render_mode = settings.get("render_mode")
        self.camera = Camera(TableFrames(self.table), self.render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.seat_spaces = {
            agent: SeatSpaces(self.table, [kind]) for agent, kind in zip(self.possible_agents, senses, strict=True)
        }
        self.action_spaces = {agent: spaces.Discrete(seat.actions) for agent, seat in self.seat_spaces.items()}
        self.observation_spaces = {agent: self._observation_space(seat) for agent, seat in self.seat_spaces.items()}
        self.state_space = spaces.Box(*state_bounds(self.table))
        self.agents: list[str] = []
        self.seeds: np.ndarray | None = None
        self.unread: Step | None = None  # the view of the seat to act, until somebody takes it

    def _observation_space(self, seat: SeatSpaces) -> spaces.Dict:
        parts = seat.parts()
        if self.nests_sheets and seat.sheet_count:
            parts = {"observation": spaces.Dict(parts)}
        return spaces.Dict({**parts, "action_mask": spaces.Box(0, 1, (seat.actions,), np.int8)})

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the game of this seed. With no seed, deal one that follows from the last."""
        self.seeds = episode_seeds(seed, self.seeds, 1)
        self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.unpaid: dict[str, tuple[np.ndarray, np.ndarray]] = {}  # for a user's reward: what each last saw and did
        step = self.table.reset(self.seeds, senses=np.arange(len(self.agents)))
        if self.shaping:
            self.shaping.start(step)
        self._arrive(step)

    def step(self, action: Any) -> None:
        """Play an action of `agent_selection`. Once the game is over, each agent steps with `None`."""
        if not self.agents:
            raise PixoError(NOT_RESET if self.seeds is None else "the game is over. Call reset() for the next.")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
        else:
            actions = np.array(action).reshape(-1)
            seen = self._vector(self.agent_selection) if self.own_reward else None
            step = self.table.step(actions)
            if seen is not None:
                self.unpaid[self.agent_selection] = seen, actions.astype(np.int64)
            self._cumulative_rewards[self.agent_selection] = 0.0
            self._arrive(step)

    def _arrive(self, step: Step) -> None:
        seat, _, rewards, _, terminated, truncated = step.status.item()
        self.agent_selection = self.possible_agents[seat]
        self.unread = step
        if terminated or truncated or self.shaping or self.own_reward:
            loss = -terminated / (len(self.agents) - 1)
            self.rewards = {agent: 1.0 if won > 0 else loss for agent, won in zip(self.agents, rewards, strict=False)}
            if self.shaping:
                for agent, change in zip(self.agents, self.shaping.change(step)[0].tolist(), strict=True):
                    self.rewards[agent] += change
            for agent in self.agents if terminated or truncated else [self.agent_selection]:
                self._pay_own_reward(agent, terminated, truncated)
            self._accumulate_rewards()
        if terminated or truncated:
            self.terminations, self.truncations = (
                dict.fromkeys(self.agents, terminated),
                dict.fromkeys(self.agents, truncated),
            )
            self.unread = None
        self.camera.follow()

    def _vector(self, agent: str) -> np.ndarray:
        return self.table.observe(self.possible_agents.index(agent)).observation[:, : self.seat_spaces[agent].size]

    def _pay_own_reward(self, agent: str, terminated: bool, truncated: bool) -> None:
        """For the step from an agent's last decision to now, in place of the game's."""
        if self.own_reward and agent in self.unpaid:
            seen, actions = self.unpaid.pop(agent)
            paid = np.array([self.rewards[agent]], np.float32)
            steps = Transitions(seen, actions, paid, self._vector(agent), np.array([terminated]), np.array([truncated]))
            self.rewards[agent] = self.own_reward(steps).item()

    def observe(self, agent: str) -> dict[str, Any]:
        """What an agent knows now. Its mask allows nothing unless it is to act."""
        if self.seeds is None:
            raise PixoError(NOT_RESET)
        if self.unread is not None and agent == self.agent_selection:
            step = self.unread
            self.unread = None
        else:
            step = self.table.observe(self.possible_agents.index(agent))
        seat = self.seat_spaces[agent]
        seen: dict[str, Any] = {
            "observation": step.observation[0, : seat.size],
            "action_mask": step.mask[0, : seat.actions].view(np.int8),
        }
        if (sheets := step.sheets_seen(slice(None), seat.sheet_count, seat.sheet_size)) is not None:
            seen["sheets"] = sheets[0]
            if self.nests_sheets:
                seen["observation"] = {"observation": seen["observation"], "sheets": seen.pop("sheets")}
        return seen

    def state(self) -> np.ndarray:
        """Every seat's observation and every hidden word, for a centralised critic."""
        return full_state(self.table)

    def record(self) -> list[Line]:
        """This game's events so far. They name every word, so they are for the experimenter, not for a seat."""
        return self.table.record()

    def render(self) -> Any:
        """A spectator's view, in the `render_mode` that was asked for."""
        return self.camera.frame()

    def close(self) -> None:
        self.camera.close()
