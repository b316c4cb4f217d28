"""Many games in one call, as a Gymnasium vector environment."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.tasks.board.envs.common import METADATA
from pixo_ai.tasks.board.envs.episodes import LearnerGames
from pixo_ai.tasks.board.envs.manual import with_shared_help
from pixo_ai.tasks.board.table.privileged import full_state
from pixo_ai.tasks.board.table.table import NOTHING, Step

MAX_ENVS = 2**20  # a game takes about 10 KB
AUTORESET_MODES = {mode.name.lower(): mode for mode in AutoresetMode}


def read_autoreset_mode(mode: Any) -> AutoresetMode:
    """Gymnasium's enum, from itself, its value (`"SameStep"`) or its name (`"same_step"`)."""
    try:
        return AutoresetMode(mode)
    except ValueError:
        return AUTORESET_MODES[check_choice("autoreset_mode", mode, AUTORESET_MODES)]


@with_shared_help
class PixoVectorEnv(VectorEnv):
    """Many games of PIXO in one compiled call, as a Gymnasium vector environment.

    Game `i` of a batch with seed `s` is the game that `Pixo-v0` plays with seed `s + i`. `info` holds the
    `action_mask`, the `seat` that is shown, and `illegal_action`; with `opponents=None`, also every seat's `rewards`.
    A seat that sees pixels observes a dict of `observation` and `sheets`.

    Args:
        num_envs: How many games, up to 1,048,576.
        opponents: An agent for all the other seats; a list with one for each seat, or for each other seat clockwise;
            or `None`, to play every seat yourself.
        seat: The learner's seat. By default it is drawn from each game's seed.
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        threads: How many step the table. More than one pays with some thousands of games.
        autoreset_mode: A `gymnasium.vector.AutoresetMode`, or its name. With `"next_step"`, a game that has ended
            ignores its next action and starts again. With `"same_step"` it starts again at once, and `info` holds its
            `final_obs` and `final_info`. With `"disabled"`, it waits for `reset(options={"reset_mask": ...})`.
        max_episode_steps: An episode is truncated after this many of the learner's steps.
        **settings: See below.

    Example:
        >>> envs = gymnasium.make_vec("pixo_ai:Pixo-v0", 1024, reward="progress", autoreset_mode="same_step")
        >>> observations, info = envs.reset(seed=0)
        >>> observations, rewards, terminated, truncated, info = envs.step(info["action_mask"].argmax(1))
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Any = "greedy",
        seat: int | None = None,
        illegal: str = "replace",
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        self.num_envs = check_integer("num_envs", num_envs, 1, MAX_ENVS)
        self.autoreset_mode = read_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        if max_episode_steps is not None:
            check_integer("max_episode_steps", max_episode_steps, 1)
        self.max_episode_steps, self.episode_steps = max_episode_steps, np.zeros(num_envs, np.int64)
        self.games = LearnerGames(num_envs, 0, opponents, seat, illegal, settings)
        self.table, self.words, self.render_mode = (
            self.games.table,
            self.games.table.setup.words,
            settings.get("render_mode"),
        )
        self.table.threads = check_integer("threads", threads, 1, 256)
        self.single_observation_space = self.games.observation_space
        self.single_action_space = spaces.Discrete(self.games.spaces.actions)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.ended, self.every_game = NOTHING, np.ones(num_envs, np.bool_)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Made on first use, since its bounds take nearly as much memory as the games do."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start new games: all of them, or those where `options["reset_mask"]` is True."""
        if options and "reset_mask" in options:
            rows = self._rows_to_reset(options["reset_mask"])
            self.games.reset(seed, rows)
            step = self.games.show()
        else:
            step, rows = self.games.reset(seed), self.table.rows
            super().reset(seed=seed if isinstance(seed, int) else None)
        self.ended, self.episode_steps[rows] = np.setdiff1d(self.ended, rows), 0
        self.games.camera.follow()
        return self.games.observation(step), self._info(step, np.zeros(self.num_envs, np.bool_))

    def _rows_to_reset(self, reset_mask: Any) -> np.ndarray:
        chosen = np.asarray(reset_mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise PixoError(
                f"reset_mask must hold {self.num_envs} booleans, one for each game, not {chosen.dtype} of shape "
                f"{chosen.shape}."
            )
        return chosen.nonzero()[0]

    def step(
        self, actions: Any, out: np.ndarray | None = None
    ) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        """Play one action in each game.

        Args:
            actions: One for each game.
            out: Your own float32 array `[num_envs, size]`, such as one step of a rollout buffer. The observation
                vectors are written into it, and it is returned in place of a new array.
        """
        if out is not None:
            self._check_out(out)
        if self.autoreset_mode == AutoresetMode.DISABLED and len(self.ended):
            raise PixoError(
                f"game {self.ended[0]} has ended, and autoreset is disabled. Call "
                "reset(options={'reset_mask': terminated | truncated}) first."
            )
        is_direct = self.table.size == self.games.spaces.size  # else an opponent is shown more than the learner
        step, rewards, illegal = self.games.step(actions, self.ended, out if is_direct else None)
        terminated, truncated = step.status["terminated"].copy(), step.status["truncated"].copy()
        if self.max_episode_steps is not None:
            self.episode_steps += 1
            self.episode_steps[self.ended] = 0
            truncated |= self.episode_steps >= self.max_episode_steps
        self.games.camera.follow()
        has_ended = terminated | truncated
        self.ended, final = has_ended.nonzero()[0], {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and len(self.ended):
            final = self._final_info(step.take(self.ended), illegal[self.ended], has_ended)
            step.put(self.ended, self.games.reset(None, self.ended))
            illegal[self.ended], self.episode_steps[self.ended], self.ended = False, 0, NOTHING
        observation = self.games.observation(step)
        if out is not None:
            if not is_direct:
                out[:] = step.observation[:, : self.games.spaces.size]
            observation = observation | {"observation": out} if isinstance(observation, dict) else out
        return observation, rewards, terminated, truncated, self._info(step, illegal) | final

    def _check_out(self, out: Any) -> None:
        shape = (self.num_envs, self.games.spaces.size)
        if not (isinstance(out, np.ndarray) and out.shape == shape and out.dtype == np.float32 and out.flags.carray):
            raise PixoError(
                f"out must be a writable, C-contiguous NumPy array of float32 with the shape {shape}. For a tensor on "
                "the processor, give tensor.numpy()."
            )

    def _final_info(self, last: Step, illegal: np.ndarray, has_ended: np.ndarray) -> dict[str, Any]:
        """The last observation and info of the games that have ended, laid out as `SyncVectorEnv` lays them out."""
        final_obs, final_info = np.full(self.num_envs, None, object), {}
        for place, row in enumerate(last.rows.tolist()):
            final_obs[row] = self.games.observation(last, place)
        for key, values in self.games.info(last, illegal).items():
            final_info[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            final_info[key][last.rows], final_info[f"_{key}"] = values, has_ended.copy()
        return {
            "final_obs": final_obs,
            "_final_obs": has_ended.copy(),
            "final_info": final_info,
            "_final_info": has_ended.copy(),
        }

    def _info(self, step: Step, illegal: np.ndarray) -> dict[str, Any]:
        info = self.games.info(step, illegal)
        return info | {f"_{key}": self.every_game.copy() for key in info}

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, a row for each game."""
        return self.games.mask.copy()

    def state(self) -> np.ndarray:
        """Every seat's observation and every hidden word, for a centralised critic."""
        return np.stack([full_state(self.table, row) for row in range(self.num_envs)])

    def render(self) -> Any:
        """A spectator's view, in the `render_mode` that was asked for."""
        if self.render_mode in (None, "human"):
            return self.games.camera.frame()
        return tuple(self.games.camera.frame(row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "games"):  # Gymnasium also closes an environment whose settings were refused
            self.games.camera.close()
