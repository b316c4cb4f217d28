"""An agent from anything that names one, with the settings that its seat must have."""

import os
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pixo_ai.core.arrays import read_header
from pixo_ai.core.errors import PixoError, suggestion
from pixo_ai.core.parts import Part, name_of, resolve_part
from pixo_ai.core.run_folders import read_manifest
from pixo_ai.eyes.no_eyes import is_no_eyes
from pixo_ai.harness.function_agents import FunctionAgent
from pixo_ai.harness.players import Player, Seated, another_task, parse_agent
from pixo_ai.harness.task import Task, baselines_of, seam_of

POLICY_FILE = "policy.safetensors"
LATEST_FILE = "latest.safetensors"  # the policy at the last checkpoint, until the training has ended
SNAPSHOTS = "snapshots"
FOR_ANY_TASK = {"chat": "pixo_ai.harness.language.chat:ChatAgent"}  # they need arguments, so they are no baselines


def snapshot_file(folder: Path, step: int) -> Path:
    return folder / SNAPSHOTS / f"{step}.safetensors"


def snapshots_in(folder: Path) -> list[Path]:
    """In the order of their steps."""
    return sorted((folder / SNAPSHOTS).glob("[0-9]*.safetensors"), key=lambda path: (len(path.name), path.name))


def policy_file(path: Path) -> Path:
    """That of a training's folder. One that has not ended has its latest, unless it diverged."""
    if not path.is_dir():
        return path
    if (path / POLICY_FILE).exists() or not (path / LATEST_FILE).exists() or "diverged" in read_manifest(path):
        return path / POLICY_FILE
    return path / LATEST_FILE


class Roster:
    """Finds the agents of one task, and seats them.

    Args:
        task: Its name.
        built_in: Its agents, by their names.
        version: Its version.

    Attributes:
        seat_settings: What an agent may ask of its seat, in `needs` or after an `@`.
    """

    seat_settings: Collection[str] = ()

    def __init__(self, task: str, built_in: Mapping[str, Any], version: int = 0) -> None:
        self.task = task
        self.built_in = built_in
        self.version = version

    @classmethod
    def of(cls, task: Any) -> "Roster":
        return cls(task.name, baselines_of(task), task.version)

    def load(self, spec: Any, name: str | None = None) -> Player:
        """Load an agent.

        Args:
            spec: Anything that names a part. A name may end in `@key=value`, for any setting of a seat.
            name: What results call it, in place of its own name.
        """
        if isinstance(spec, Player) and name in (None, spec.name):
            return spec
        if isinstance(spec, str | os.PathLike):
            spec = parse_agent(os.fspath(spec))
        seated = spec if isinstance(spec, Seated) else Seated(name_of(spec), spec, {})
        if isinstance(seated.agent, Player | Seated):
            inner = self.load(seated.agent)
            player = replace(inner, name=name or seated.name)
            if player.name != inner.name:
                player = replace(player, label_for=inner.name)
        else:
            player = self._player(self.part(seated.agent), name or seated.name)
        return self._with_settings(player, seated.settings)

    def part(self, spec: Any) -> Part:
        others = {name: agent for name, agent in FOR_ANY_TASK.items() if name not in self.built_in}
        return resolve_part("agent", spec, {**self.built_in, **others}, stored=True)

    def open(self, path: Path) -> Any:
        """The agent in a file, or in a training's folder."""
        if zipfile.is_zipfile(path):
            from pixo_ai.learning.sb3 import load_model

            return load_model(path)
        path = policy_file(path)
        learned = read_header(path, "policy")["learned"]
        if learned["task"] != self.task:
            raise another_task(str(path), learned["task"], self.task)
        if learned.get("version", 0) != self.version:
            raise PixoError(
                f"{path} learned version {learned.get('version', 0)} of task={self.task}, and this is version "
                f"{self.version}, so it would misread the task. Train it again."
            )
        return self.policy_class().load(path)

    def policy_class(self) -> Any:
        from pixo_ai.learning.policy import Policy  # it needs torch, which scripted agents do without

        return Policy

    def fixed_needs(self, player: Player) -> Mapping[str, Any]:
        """The settings that a model cannot do without. It may also refuse one that cannot play this task."""
        return getattr(player.agent, "fixed_needs", {})

    def _agent(self, part: Part) -> Any:
        agent = part.build()
        if isinstance(agent, Path):
            return self.open(agent)
        if callable(getattr(agent, "act", None)):
            return agent
        if hasattr(agent, "predict") and hasattr(agent, "action_space"):
            from pixo_ai.learning.sb3 import from_model

            return from_model(agent)
        if callable(agent) and not isinstance(part.target, type):
            return FunctionAgent(agent)
        raise PixoError(f"{part.name} is not an agent: it has no act(decisions) method. See docs/agents.md.")

    def _player(self, part: Part, name: str) -> Player:
        agent = self._agent(part)
        needs = getattr(agent, "needs", {})
        if not isinstance(needs, Mapping):
            raise PixoError(
                f'the needs of the agent {name} must be a dict, such as {{"guess": "words"}}, not {needs!r}.'
            )
        return Player(name, agent, dict(needs), part)

    def _with_settings(self, player: Player, settings: Mapping[str, Any]) -> Player:
        fixed = self.fixed_needs(player)
        for setting, value in fixed.items():
            if settings.get(setting, value) != value:
                raise PixoError(
                    f"{player.name} learned with {setting}={value}, and cannot use {settings[setting]}. Leave that out."
                )
        needs = {**player.needs, **fixed, **settings}
        if is_no_eyes(needs.get("eyes")) and player.reads_beliefs:
            raise PixoError(f"{player.name} plays by a classifier's beliefs, so it cannot have eyes=none.")
        if settings and not self.seat_settings:
            raise PixoError(f"task={self.task} has no settings of a seat, so leave the @ out of {player.name}.")
        for setting in needs if self.seat_settings else ():
            if setting not in self.seat_settings:
                raise PixoError(
                    f"{player.name} asks for {setting!r}, which is an unknown setting of a seat in task={self.task}. "
                    f"{suggestion(setting, self.seat_settings)}"
                )
        return replace(player, needs=needs)


def roster_of(task: Task) -> Roster:
    return seam_of(task, "roster", Roster).of(task)
