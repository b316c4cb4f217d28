"""`Pixo-v0`: the harness's two adapters, with the board game's keywords."""

from typing import Any

from gymnasium.vector import AutoresetMode

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.harness.env import TaskEnv
from pixo_ai.harness.rewards import WIN, OwnReward, own_reward
from pixo_ai.harness.vector_env import TaskVectorEnv
from pixo_ai.tasks.board.envs.manual import ENV_NAME, with_shared_help
from pixo_ai.tasks.board.envs.rewards import REWARDS
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.table.setup import read_settings
from pixo_ai.tasks.board.task import Board
from pixo_ai.tasks.board.tournament.matches import Conditions


def _board(opponents: Any, seat: int | None, settings: dict[str, Any]) -> tuple[Board, OwnReward | None]:
    """The task of an environment's keywords, and any reward that takes the place of the task's."""
    rules, seats, source, split = read_settings(settings, also=("render_mode", "reward"))
    reward = settings.get("reward", WIN)
    own = own_reward(reward, REWARDS)
    if own and opponents is None:
        raise PixoError(
            "with opponents=None a step ends at another seat's decision, so it has no next observation for a reward "
            "of your own. Give opponents, or use the PettingZoo environment."
        )
    conditions = Conditions(rules, tuple(seats), source, split)
    return Board.at(conditions, opponents=opponents, seat=seat, reward=WIN if own else reward), own


@with_shared_help
class PixoEnv(TaskEnv):
    """PIXO for Gymnasium: one seat of the board game, with agents in the others.

    A step plays the learner's action, and then the opponents' until the learner is next to decide. `info` holds the
    `action_mask`, the `seat` that is shown, and `illegal_action`; with `opponents=None`, also every seat's `rewards`.
    A seat that sees pixels observes a dict of `observation` and `sheets`.

    Args:
        opponents: An agent for all the other seats; a list with one for each seat, or for each other seat clockwise;
            or `None`, to play every seat yourself.
        seat: The learner's seat. By default it is drawn from each game's seed.
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        **settings: See below.

    Example:
        >>> env = gymnasium.make("pixo_ai:Pixo-v0", opponents="tactician")
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
    """

    metadata = TaskEnv.metadata | {"name": ENV_NAME}

    def __init__(
        self, opponents: Any = "greedy", seat: int | None = None, illegal: str = "replace", **settings: Any
    ) -> None:
        board, reward = _board(opponents, seat, settings)
        super().__init__(board, illegal, reward, settings.get("render_mode"))
        self.table = self.episodes.table
        self.words = self.table.setup.words

    def record(self) -> list[Line]:
        """This game's events so far. They name every word, so they are for the experimenter, not for a seat."""
        return self.table.record()


@with_shared_help
class PixoVectorEnv(TaskVectorEnv):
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

    metadata = TaskVectorEnv.metadata | {"name": ENV_NAME}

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
        board, reward = _board(opponents, seat, settings)
        super().__init__(
            board, num_envs, illegal, autoreset_mode, max_episode_steps, reward, settings.get("render_mode")
        )
        self.table = self.episodes.table
        self.table.threads = check_integer("threads", threads, 1, 256)
        self.words = self.table.setup.words
