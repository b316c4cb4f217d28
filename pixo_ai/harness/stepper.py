"""Step any task's episodes: their seeds, their illegal actions, and a reward of one's own."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pixo_ai.core.chance import SEED_BITS, Purpose
from pixo_ai.core.compiled import compiled
from pixo_ai.core.errors import IllegalActionError, PixoError, check_choice, notify
from pixo_ai.harness.agents import Slices, TaskDecisions
from pixo_ai.harness.episodes import Episodes, Observations, sheets_of, vectors_of
from pixo_ai.harness.rewards import Transitions, own_reward
from pixo_ai.harness.seeds import episode_seeds, streams_of

NOT_RESET = "the environment has not been reset. Call reset() first."
MOVES_JUDGED = 40  # enough to tell a learner that ignores the mask from one that slips now and then


class ReplacedActions:
    """Warns once if most of the latest moves were replaced, however many legal ones came before them."""

    def __init__(self) -> None:
        self.moves = self.replaced = 0
        self.has_warned = False

    def count(self, moves: int, replaced: int) -> None:
        self.moves += moves
        self.replaced += replaced
        if self.moves < MOVES_JUDGED or not replaced:
            return
        if 2 * self.replaced > self.moves and not self.has_warned:
            self.has_warned = True
            notify(
                f"{self.replaced} of the last {self.moves} actions were illegal, and random ones were played in their "
                'place, so these games do not measure your policy. Choose among info["action_mask"]. With '
                "Stable-Baselines3, use MaskablePPO and sb3_contrib.common.maskable.evaluation.evaluate_policy (or "
                'MaskableEvalCallback). illegal="raise" stops at the first.'
            )
        self.moves = self.replaced = 0


@compiled
def find_illegal(mask: np.ndarray, actions: np.ndarray, is_over: np.ndarray, is_illegal: np.ndarray) -> int:
    """Fill in `is_illegal`, and count them. An episode that is over ignores its action."""
    count = 0
    for row in range(len(actions)):
        action = actions[row]
        is_illegal[row] = not (is_over[row] or (0 <= action < mask.shape[1] and mask[row, action]))
        count += is_illegal[row]
    return count


class Stepped(NamedTuple):
    """A row for every episode of the batch."""

    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    illegal: np.ndarray


class Stepper:
    """Both Gymnasium adapters and the evaluator play through this.

    Args:
        episodes: The task's.
        illegal: With `"replace"`, a random legal action stands in for an illegal one. With `"raise"`, it is an error.
        reward: A user's, in place of the task's.
        max_steps: After so many, an episode is truncated.
    """

    def __init__(
        self, episodes: Episodes, illegal: str = "raise", reward: Any = None, max_steps: int | None = None
    ) -> None:
        if not isinstance(episodes, Episodes):
            raise PixoError(f"a task's episodes(count) must return a pixo_ai.Episodes, not {type(episodes).__name__}.")
        self.episodes = episodes
        self.replaces = check_choice("illegal", illegal, ("replace", "raise")) == "replace"
        self.reward = own_reward(reward)
        self.max_steps = max_steps
        self.replaced = ReplacedActions()
        self.rows = np.arange(episodes.count)
        self.is_reset = False
        self.seeds = np.zeros(episodes.count, np.int64)
        self.steps = np.zeros(episodes.count, np.int64)
        self.is_over = np.ones(episodes.count, np.bool_)
        self.mask = np.zeros((episodes.count, episodes.actions), np.bool_)  # as it was last shown

    def start(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        """Start episodes on these very seeds."""
        self.episodes.reset(rows, seeds)
        self.seeds[rows] = seeds
        self.steps[rows] = 0
        self.is_over[rows] = False
        self.is_reset = True

    def reset(self, seed: Any, rows: np.ndarray, options: Mapping[str, Any] | None = None) -> None:
        """Start episodes as an environment does: `i` on `seed + i`, or with no seed, each following from its last."""
        if not self.is_reset and len(rows) < len(self.rows):
            raise PixoError(NOT_RESET)
        if seed is None:
            self.start(rows, episode_seeds(None, self.seeds[rows] if self.is_reset else None, len(rows)))
        else:
            self.start(rows, episode_seeds(seed, None, len(self.rows))[rows])
        if options:
            self.episodes.choose(rows, options)

    def show(self, rows: np.ndarray) -> tuple[Observations, np.ndarray]:
        """The observations and the masks of some episodes, as new arrays."""
        mask = np.array(self.episodes.mask(rows), np.bool_)
        if mask.shape != (len(rows), self.episodes.actions):
            raise PixoError(f"a task's mask must have the shape {len(rows), self.episodes.actions}, not {mask.shape}.")
        self.mask[slice(None) if rows is self.rows else rows] = mask
        return self.episodes.observe(rows), mask

    def info(self, rows: np.ndarray, mask: np.ndarray, illegal: np.ndarray) -> dict[str, np.ndarray]:
        return {"action_mask": mask.view(np.int8), "illegal_action": illegal, **self.episodes.info(rows)}

    def decisions(self, rows: np.ndarray, slices: Slices, is_privileged: bool = False) -> TaskDecisions:
        """What an agent is given of some episodes."""
        observations, mask = self.show(rows)
        return TaskDecisions(
            observation=vectors_of(observations),
            mask=mask,
            games=rows.copy(),
            new_game=self.steps[rows] == 0,
            streams=streams_of(self.seeds[rows], self.steps[rows], Purpose.AGENT),
            sheets=sheets_of(observations),
            state=self.episodes.hidden(rows) if is_privileged else None,
            slices=dict(slices),
            narrator=self.episodes.narrator,
        )

    def step(self, actions: Any, restart: bool = False) -> Stepped:
        """Play an action in each episode that is not over. If any is refused, no episode changes.

        Args:
            actions: One for every episode of the batch.
            restart: Whether those that are over start again.
        """
        if not self.is_reset:
            raise PixoError(NOT_RESET)
        actions, illegal = self._legal(actions)
        ended = self.is_over.nonzero()[0]
        if not len(ended):
            rewards, terminated, truncated = self._play(self.rows, actions)
        else:
            rows = (~self.is_over).nonzero()[0]
            if restart:
                self.reset(None, ended)
            rewards = np.zeros(len(actions), np.float32)
            terminated, truncated = np.zeros((2, len(actions)), np.bool_)
            if len(rows):
                rewards[rows], terminated[rows], truncated[rows] = self._play(rows, actions[rows])
        self.is_over |= terminated | truncated
        return Stepped(rewards, terminated, truncated, illegal)

    def _play(self, rows: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        before = vectors_of(self.episodes.observe(rows)).copy() if self.reward else None
        rewards, terminated, truncated = self.episodes.step(rows, actions)
        rewards = np.asarray(rewards, np.float32)
        terminated = np.array(terminated, np.bool_)
        truncated = np.array(truncated, np.bool_)
        if not rewards.shape == terminated.shape == truncated.shape == rows.shape:
            raise PixoError("a task's step must return rewards, terminated and truncated, each with one for each row.")
        self.steps[slice(None) if rows is self.rows else rows] += 1
        if self.max_steps is not None:
            truncated |= self.steps[rows] >= self.max_steps
        if self.reward and before is not None:
            after = vectors_of(self.episodes.observe(rows)).copy()
            rewards = self.reward(Transitions(before, actions, rewards, after, terminated.copy(), truncated.copy()))
        return rewards, terminated, truncated

    def _legal(self, actions: Any) -> tuple[np.ndarray, np.ndarray]:
        """The actions to play, and which of them stand in for illegal ones."""
        given = np.asarray(actions)
        if given.shape != self.rows.shape or given.dtype.kind not in "iu":
            raise IllegalActionError(
                f"each of the {len(self.rows)} episode(s) needs one whole-number action, not {given.dtype} of shape "
                f"{given.shape}."
            )
        actions = given.astype(np.int64)
        illegal = np.empty(len(actions), np.bool_)
        moves = len(actions) - int(np.count_nonzero(self.is_over))
        if not find_illegal(self.mask, actions, self.is_over, illegal):
            self.replaced.count(moves, 0)
            return actions, illegal
        rows = illegal.nonzero()[0]
        is_refused = (actions[rows] < 0) | (actions[rows] >= self.episodes.actions) | (not self.replaces)
        if is_refused.any():
            row = int(rows[is_refused.argmax()])
            reason = self.episodes.why_illegal(row, int(actions[row]))
            raise IllegalActionError(f"in the episode with seed {self.seeds[row]}, {reason}", row)
        uniform = streams_of(self.seeds[rows], self.steps[rows], Purpose.STAND_IN) / 2**SEED_BITS
        actions[rows] = self.episodes.stand_in(rows, uniform)
        self.replaced.count(moves, len(rows))
        return actions, illegal
