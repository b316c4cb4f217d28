"""An agent in a user's hands: to wrap in another, or to step an environment with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import name_of
from pixo_ai.core.snapshots import Snapshot
from pixo_ai.harness.casting import Casting, actions_of
from pixo_ai.harness.env import TaskEnv
from pixo_ai.harness.players import Player
from pixo_ai.harness.returns import briefing_of
from pixo_ai.harness.stepper import NOT_RESET
from pixo_ai.harness.task import Task
from pixo_ai.harness.vector_env import TaskVectorEnv
from pixo_ai.learning.roster import roster_of
from pixo_ai.runs.tasks import not_a_task, task_part
from pixo_ai.tasks.board.agents.dispatch import CALLER, Dispatcher
from pixo_ai.tasks.board.agents.protocol import BOARD
from pixo_ai.tasks.board.envs.aec import PixoAEC
from pixo_ai.tasks.board.table.table import Table
from pixo_ai.tasks.reveal.agents.protocol import RevealBriefing
from pixo_ai.tasks.reveal.rules import REVEAL

Chooser = Callable[[], np.ndarray]  # an action for each episode of one environment, as they stand
_choosers: WeakKeyDictionary[Any, dict[Player, Chooser]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False, repr=False)
class LoadedAgent(Player):
    """What `load_agent` gives. It is an agent wherever one is taken.

    Attributes:
        name: What results call it.
        agent: The object that plays, such as a policy.
        needs: The settings that its seat must have. Give them to an environment as keywords.
        part: What it was made from.
        label_for: Its own name, if it was given another.
        task: The name of the task that it was loaded for.
        privileged: Whether it is given the hidden state.
    """

    task: str = BOARD

    def __repr__(self) -> str:
        return f"<the agent {self.name} of task={self.task}, which needs {self.needs or 'no settings'}>"

    def prepare(self, briefing: Any) -> None:
        """An agent that wraps this one must pass its own briefing on.

        Args:
            briefing: What it may know before play.
        """
        Casting.prepare(self.name, self.agent, briefing)

    def act(self, decisions: Any) -> np.ndarray:
        """Its action for each decision, once it has been prepared.

        Args:
            decisions: As an agent is given them.
        """
        return np.array(self.agent.act(decisions))

    def action_in(self, env: Any) -> Any:
        """Its action in an environment as that stands now, or an array of them for a vector environment.

        It reads the environment beneath any wrappers. Ask once for each step, since an agent may have a memory.

        Args:
            env: Any of our Gymnasium or PettingZoo environments, or a `TaskEnv` or `TaskVectorEnv`.
        """
        env = getattr(env, "unwrapped", env)
        if not isinstance(env, TaskEnv | TaskVectorEnv | PixoAEC):
            raise PixoError(f"action_in takes an environment of pixo_ai, not {type(env).__name__}.")
        if not (env.seeds is not None if isinstance(env, PixoAEC) else env.stepper.is_reset):
            raise PixoError(NOT_RESET)
        choosers = _choosers.setdefault(env, {})
        if self not in choosers:
            choosers[self] = self._chooser(env)
        actions = choosers[self]()
        return actions if isinstance(env, TaskVectorEnv) else int(actions[0])

    def _chooser(self, env: Any) -> Chooser:
        task = BOARD if isinstance(env, PixoAEC) else env.task.name
        if task != self.task:
            raise PixoError(f"{self.name} was loaded for task={self.task}, and this is task={task}. Give that task=.")
        player = replace(self, agent=Snapshot(self.agent).copy())  # each environment's own
        if task == BOARD:
            return _at_the_board(player, env.table if isinstance(env, PixoAEC) else env.episodes.table)
        if task != REVEAL:
            return _in_episodes(player, env.stepper, briefing_of(env.task, env.episodes))
        setup = env.episodes.setup
        _check_seat(player, setup.senses)
        hidden = setup.viewer if player.privileged else None
        return _in_episodes(player, env.stepper, RevealBriefing.of(setup, env.episodes.count, hidden))


def _check_seat(player: Player, senses: Any) -> None:
    if player.senses(senses) != senses:
        needed = ", ".join(
            f"{key}={name_of(value) if key in ('eyes', 'hand') else value}" for key, value in player.needs.items()
        )
        raise PixoError(f"{player.name} needs a seat with {needed}. Make the environment with **agent.needs.")


def _at_the_board(player: Player, table: Table) -> Chooser:
    cast = Dispatcher(table)

    def choose() -> np.ndarray:
        step = table.observe()
        kinds = table.contexts["senses"][step.rows, step.seat]
        roles = np.full(len(kinds), CALLER)
        for kind in np.unique(kinds[~step.over]):
            _check_seat(player, table.setup.senses[kind])
            roles[(kinds == kind) & ~step.over] = cast.add(player, table.setup.senses[kind])
        return cast.choose(step, roles).clip(0)  # a game that is over ignores its action

    return choose


def _in_episodes(player: Player, stepper: Any, briefing: Any) -> Chooser:
    Casting.prepare(player.name, player.agent, briefing)

    def choose() -> np.ndarray:
        actions = np.zeros(len(stepper.rows), np.int64)
        if len(rows := np.flatnonzero(~stepper.is_over)):
            decisions = stepper.decisions(rows, briefing.slices, player.privileged)
            actions[rows] = actions_of(player.name, player.agent, decisions)
        return actions

    return choose


def load_agent(agent: Any, task: Any = BOARD, **options: Any) -> LoadedAgent:
    """Load any agent, to wrap it in one of your own or to step an environment with it.

    Args:
        agent: A built-in name, a run, a policy's file, `module:Class` or an object. A name may end in `@key=value`.
        task: `"board"`, `"reveal"` or a task of your own.
        **options: The task's, where they choose among agents: on one drawing, the `pattern` of `pretrained`.

    Example:
        >>> agent = pixo_ai.load_agent("champion")
        >>> env = gymnasium.make("pixo_ai:Pixo-v0", **agent.needs)
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(agent.action_in(env))
    """
    part = task_part(task)
    played = replace(part, arguments={**part.arguments, **options}).build()
    if not isinstance(played, Task):
        raise not_a_task(part)
    player = roster_of(played).load(agent)
    return LoadedAgent(player.name, player.agent, player.needs, player.part, player.label_for, played.name)
