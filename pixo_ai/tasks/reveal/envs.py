"""One drawing, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.tasks.reveal.learner import METADATA, LearnerEpisodes, info_of, observation_of


class PixoRevealEnv(gymnasium.Env):
    """`PixoReveal-v0`: uncover regions of one drawing, each at a price, and then guess its word.

    Action `i` uncovers region `i`, and costs that region's share of `cost`. The next action says the eyes' best word,
    and with `guess="words"` an action for each of `words` follows. A guess ends the episode, and pays 1 if it is right.
    `info` holds the `action_mask` and `illegal_action`.

    The observation is a float32 vector, whose parts `slices` names: which regions are `open`; the eyes' five highest
    probabilities (`belief`), what is left for all other words (`rest`), and the numbers of those five words
    (`candidates`); the episode's `cost`; and on request the `features`.

    Args:
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.
        **settings: See below.

    Settings:
        pattern: `"quadrants"` (the default), `"strokes"`, `"grid3"`, `"grid4"`, or a list of pixel masks. The first two
            need no drawings. The regions of `"strokes"` are eighths of the ink, which open in the order drawn.
        cost: The price of the whole sheet: by default 0.4, or 0 with a budget. From a list, each episode draws one.
        budget: Exactly so many regions must be uncovered before the guess.
        eyes: By default, those that we ship for the pattern.
        guess: `"assisted"` (the default) or `"words"`.
        observe: `"beliefs"` (the default); `"pixels"`, for a dict of the `observation` and the covered sheet, as
            `sheets` `[1, 64, 64]`; or `"features"`, which appends the eyes' encoding of the open cells of a grid.
        data, words, split: The drawings, as in `Pixo-v0`. The default is `play_train` of the embedded decks.

    Example:
        >>> env = gymnasium.make("pixo_ai:PixoReveal-v0", pattern="quadrants", cost=0.4)
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(0)
        >>> observation[env.unwrapped.slices["belief"]]
    """

    metadata = METADATA

    def __init__(self, illegal: str = "replace", render_mode: str | None = None, **settings: Any) -> None:
        self.episodes, self.render_mode = LearnerEpisodes(1, illegal, render_mode, settings), render_mode
        self.words, self.slices = self.episodes.viewer.words, dict(self.episodes.setup.slices)
        self.ids = self.episodes.viewer.ids
        self.observation_space = self.episodes.observation_space
        self.action_space = gymnasium.spaces.Discrete(self.episodes.setup.actions)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Deal the drawing of this seed, or the one whose place in `ids` is `options["drawing"]`."""
        self.episodes.reset(seed, self.episodes.rows, (options or {}).get("drawing"))
        super().reset(seed=None if seed is None else int(seed))
        return self._shown(np.zeros(1, np.bool_))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Uncover a region, or guess."""
        if self.episodes.state["over"][0]:
            raise PixoError("the guess has ended this episode. Call reset() for the next.")
        rewards, illegal = self.episodes.play(np.asarray(action).reshape(-1))
        observation, info = self._shown(illegal)
        return observation, float(rewards[0]), bool(self.episodes.state["over"][0]), False, info

    def _shown(self, illegal: np.ndarray) -> tuple[Any, dict[str, Any]]:
        shown = self.episodes.show()
        self.episodes.camera.follow()
        info = {key: value[0] if value.ndim > 1 else value.item() for key, value in info_of(shown, illegal).items()}
        return observation_of(shown, 0), info

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, under the name that sb3-contrib looks for."""
        return self.episodes.mask[0].copy()

    def state(self) -> np.ndarray:
        """What is hidden: the number of the drawing in its split, and that of its word."""
        return self.episodes.secrets()[0]

    def render(self) -> Any:
        """What is open and what the eyes believe, in the `render_mode` that was asked for."""
        return self.episodes.camera.frame()

    def close(self) -> None:
        self.episodes.camera.close()
