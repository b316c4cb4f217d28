"""`PixoReveal-v0`: the harness's two adapters, with the keywords of one drawing."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from pixo_ai.harness.env import TaskEnv
from pixo_ai.harness.rewards import WIN
from pixo_ai.harness.vector_env import TaskVectorEnv
from pixo_ai.tasks.reveal.episodes import RevealEpisodes
from pixo_ai.tasks.reveal.setup import read_settings
from pixo_ai.tasks.reveal.task import Reveal

ENV_NAME = "pixo_reveal_v0"


class WithDrawings:
    """What both environments tell of their drawings."""

    episodes: RevealEpisodes

    @property
    def words(self) -> tuple[str, ...]:
        return self.episodes.viewer.words

    @property
    def ids(self) -> Any:
        return self.episodes.viewer.ids

    @property
    def slices(self) -> dict[str, slice]:
        return dict(self.episodes.setup.slices)

    def secrets(self) -> np.ndarray:
        return np.stack([self.episodes.state["drawing"], self.episodes.state["word"]], 1)


class PixoRevealEnv(WithDrawings, TaskEnv):
    """`PixoReveal-v0`: uncover regions of one drawing, each at a price, and then guess its word.

    Action `i` uncovers region `i`, and costs that region's share of `cost`. The next action says the eyes' best word,
    and with `guess="words"` an action for each of `words` follows. A guess ends the episode, and pays 1 if it is right.
    `info` holds the `action_mask` and `illegal_action`. `reset(options={"drawing": i})` deals the drawing `ids[i]`.

    The observation is a float32 vector, whose parts `slices` names: which regions are `open`; the eyes' five highest
    probabilities (`belief`), what is left for all other words (`rest`), and the numbers of those five words
    (`candidates`); the episode's `cost`; and on request the `features`.

    Args:
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.
        reward: `"win"`, or a function of `pixo_ai.Transitions`, also as `"module:function"`.
        **settings: See below.

    Settings:
        pattern: `"quadrants"` (the default), `"strokes"`, `"grid3"`, `"grid4"`, or a list of pixel masks. The first two
            need no drawings. The regions of `"strokes"` are eighths of the ink, which open in the order drawn.
        cost: The price of the whole sheet: by default 0.4, or 0 with a budget. From a list, each episode draws one.
        budget: Exactly so many regions must be uncovered before the guess.
        eyes: By default, those that we ship for the pattern. With `"none"`, the observation has only `open`, `cost` and
            the sheet, and the player names the word itself: the action that says the eyes' word is never legal.
        guess: `"assisted"` (the default) or `"words"`.
        observe: `"beliefs"` (the default); `"pixels"`, for a dict of the `observation` and the covered sheet, as
            `sheets` `[1, 64, 64]`; or `"features"`, which appends the eyes' encoding of the open cells of a grid.
        sheet_size: The side of that sheet, in place of 64.
        data, words, split: The drawings, as in `Pixo-v0`. The default is `play_train` of the embedded decks.

    Example:
        >>> env = gymnasium.make("pixo_ai:PixoReveal-v0", pattern="quadrants", cost=0.4)
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(0)
        >>> observation[env.unwrapped.slices["belief"]]
    """

    metadata = TaskEnv.metadata | {"name": ENV_NAME}

    def __init__(
        self, illegal: str = "replace", render_mode: str | None = None, reward: Any = WIN, **settings: Any
    ) -> None:
        super().__init__(Reveal.at(read_settings(settings)), illegal, reward, render_mode)

    def state(self) -> np.ndarray:
        """What is hidden: the number of the drawing in its split, and that of its word."""
        return self.secrets()[0]


class PixoRevealVectorEnv(WithDrawings, TaskVectorEnv):
    """Many episodes of `PixoReveal-v0`. Episode `i` of a batch with seed `s` is the single one of seed `s + i`.

    Args:
        num_envs: How many, up to 1,048,576.
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        autoreset_mode: `"next_step"`, `"same_step"` or `"disabled"`, as in the board game's vector environment.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.
        reward: `"win"`, or a function of `pixo_ai.Transitions`, also as `"module:function"`.
        **settings: Those of `PixoReveal-v0`, whose `help()` describes them, with the actions and the observation.

    Example:
        >>> envs = gymnasium.make_vec("pixo_ai:PixoReveal-v0", 1024, pattern="strokes", cost=[0.2, 0.4])
        >>> observations, info = envs.reset(seed=0)
        >>> observations, rewards, terminated, truncated, info = envs.step(info["action_mask"].argmax(1))
    """

    metadata = TaskVectorEnv.metadata | {"name": ENV_NAME}

    def __init__(
        self,
        num_envs: int = 1,
        illegal: str = "replace",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        reward: Any = WIN,
        **settings: Any,
    ) -> None:
        task = Reveal.at(read_settings(settings))
        super().__init__(task, num_envs, illegal, autoreset_mode, reward=reward, render_mode=render_mode)

    def state(self) -> np.ndarray:
        """What is hidden: for each episode, the number of its drawing in the split, and that of its word."""
        return self.secrets()
