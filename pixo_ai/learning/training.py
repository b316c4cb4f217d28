"""A policy and its algorithm, made ready to learn a task."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.parts import Part, blamed, name_of
from pixo_ai.core.sources import is_ours
from pixo_ai.harness.casting import Casting
from pixo_ai.harness.episodes import sheets_of, vectors_of
from pixo_ai.harness.players import Player
from pixo_ai.harness.returns import briefing_of, play_seeds, split_seeds
from pixo_ai.harness.rewards import WIN, own_reward
from pixo_ai.harness.stepper import Stepper
from pixo_ai.harness.task import TEST, TRAIN, VALIDATION, Task, seam_of
from pixo_ai.harness.vector_env import TaskVectorEnv
from pixo_ai.learning.callbacks import Callbacks
from pixo_ai.learning.config import SETTINGS_GROUPS, TrainingConfig
from pixo_ai.learning.env_learner import EnvLearner, checked_batch
from pixo_ai.learning.experience import EnvCollector, Perceive
from pixo_ai.learning.first_policy import (
    SAMPLE_EPISODES,
    checked_features,
    fit_inputs,
    named_part,
    policy_parts,
    random_decisions,
    started_policy,
)
from pixo_ai.learning.method import ALGORITHMS, Reasons, group_of, keys_of_algorithm, unread_by_parts, without_unread
from pixo_ai.learning.networks import device_of
from pixo_ai.learning.policy import Interface
from pixo_ai.learning.roster import roster_of
from pixo_ai.nn.devices import keep_freed_memory, pick_device, place, repeatable

MAX_OUTPUT = 1e4  # in our tasks, healthy logits and values are below 100
MAX_OWN_OUTPUT = 1e9  # with a user's task or reward, whose returns may be of any size
PROBED_EVERY = 8
VALIDATION_EPISODES = 256


class Training:
    """A policy and its algorithm, ready to learn. A task may override the methods below `__init__`.

    Args:
        config: The settings that were asked for.
        task: What to learn. In place of `play_test` it learns on `play_train`.

    Attributes:
        config: The settings that really run.
        unread: The keys that it does not read, each with the reason.
        hashes: Of all that a user can change between two runs with one config.
        curve: The rows of its learning curves, once it has run.
        ended_by: The callback that ended it early, if one did.
    """

    rewards: Sequence[str] = (WIN,)  # those that the task itself can pay
    score_name = "return"

    def __init__(self, config: TrainingConfig, task: Task) -> None:
        keep_freed_memory()
        if task.split == TEST:
            notify("a policy never learns on play_test, so this one learns on play_train.")
        self.task: Any = task.on(TRAIN) if task.split == TEST else task
        self.roster = roster_of(self.task)
        self.algorithm = named_part("algorithm", config.algorithm, task, ALGORITHMS, task.algorithms)
        self.asked_parts = policy_parts(config, task, self.roster.policy_class())
        self.reward = own_reward(config.reward, self.rewards)
        self.callbacks = Callbacks(config.callbacks)
        self.config, self.unread = self.settled(config)
        self.start = self.roster.load(config.ppo.start) if config.ppo.start else None
        self.device = pick_device(config.device)
        self.precision = torch.float32
        self.curve: Sequence[dict[str, float]] = ()
        self.ended_by: str | None = None

        briefing, sample = self.sample()
        self.policy = self.first_policy(briefing, sample)
        self.policy.learned = {}
        self.policy.prepare(briefing)
        place(self.policy.modules, self.device)
        features = self.policy.features_of(sample.observation, sample.sheets)
        self.probe = torch.from_numpy(features[::PROBED_EVERY].copy())  # to see whether it has diverged
        self.player = Player("policy", self.policy, self.needs())
        self.learner = self.new_learner()
        self.policy.learned = self.learned() | self._inherited()
        self.hashes = self.input_hashes()

    # What it is made of

    @classmethod
    def read_keys(cls, algorithm: Part) -> set[str]:
        """Those of `ppo.*` and `dqn.*` that it reads with an algorithm."""
        return keys_of_algorithm(algorithm) - {"ppo.copies"}

    def settled(self, config: TrainingConfig) -> tuple[TrainingConfig, Reasons]:
        """The settings that really run, and why the others do not."""
        config, unread = without_unread(config, self.algorithm, self.read_keys(self.algorithm))
        if config.precision not in ("auto", "float32"):
            unread["precision"] = f"algorithm={self.algorithm.name} learns in float32"
        unread = unread_by_parts(config, self.asked_parts["network"], keeps_width=True) | unread
        return replace(config, precision="float32"), unread

    def sample(self) -> tuple[Any, Any]:
        """The policy's briefing, and decisions from random play, which give its sizes and the scale of its inputs."""
        stepper = Stepper(self.task.episodes(SAMPLE_EPISODES))
        return briefing_of(self.task, stepper.episodes), random_decisions(self.task, stepper)

    def interface(self, briefing: Any, sample: Any, inputs: int) -> Interface:
        observe = None if sample.sheets is None else "pixels"
        return Interface(sample.observation.shape[1], inputs, sample.mask.shape[1], observe)

    def network_arguments(self) -> dict[str, Any]:
        """For a built-in network."""
        return {"width": getattr(self.config, group_of(self.algorithm) or "ppo").width}

    def first_policy(self, briefing: Any, sample: Any) -> Any:
        return started_policy(self.start, self.asked_parts) if self.start else self.new_policy(briefing, sample)

    def new_policy(self, briefing: Any, sample: Any) -> Any:
        network = self.asked_parts["network"]
        if network.is_built_in:
            network = replace(network, arguments=self.network_arguments() | dict(network.arguments))
        features = checked_features(self.asked_parts["features"], briefing, sample)
        interface = self.interface(briefing, sample, features.shape[1])
        torch.manual_seed(self.config.seed)
        policy = self.roster.policy_class()(self.asked_parts["features"], network, interface)
        fit_inputs(policy, features, self.config.scale_inputs)
        return policy

    def needs(self) -> dict[str, Any]:
        """The settings of the policy's seat."""
        return dict(self.start.needs) if self.start else {}

    def new_learner(self) -> Any:
        """What plays a batch and learns from it."""
        group = group_of(self.algorithm)
        settings = [getattr(self.config, group)] if group else []
        algorithm = self.algorithm.build(self.policy.network, *settings)
        if algorithm is self.algorithm.target:
            raise PixoError("an algorithm is built around the network, so give its class, not an object.")
        games, rollout = checked_batch(algorithm, self.config.steps)
        return EnvLearner(self.policy.network, algorithm, self.collectors(games), rollout)

    def collectors(self, games: int) -> list[EnvCollector]:
        return [self.collector(self.task, games)]

    def collector(self, task: Task, games: int, number: int = 0, perceive: Perceive | None = None) -> EnvCollector:
        """Of the experience in so many episodes of a task."""
        env = TaskVectorEnv(task, games, "raise", AutoresetMode.SAME_STEP, reward=self.reward)
        if env.episodes.actions != self.policy.interface.actions:
            raise PixoError(
                f"ppo.start={name_of(self.config.ppo.start)} has {self.policy.interface.actions} actions, and here "
                f"there are {env.episodes.actions}. Give the settings that it learned with, such as its guess=."
            )
        return EnvCollector(env, perceive or self._perceive, [self.config.seed, number])

    def _perceive(self, observations: Any, info: dict[str, np.ndarray]) -> np.ndarray:
        return self.policy.features_of(vectors_of(observations), sheets_of(observations))

    # What it records

    def learned(self) -> dict[str, Any]:
        """What the policy's file says that it was trained with."""
        return {"task": self.task.name, "version": self.task.version, "split": self.task.split}

    def models(self) -> list[Player]:
        """The policies that it starts from or imitates."""
        return [self.start] if self.start else []

    def _inherited(self) -> dict[str, Any]:
        """The other splits that it may know through its `models`."""
        splits = {split for model in self.models() for split in model.known_splits} - {self.task.split}
        return {"inherited_splits": sorted(splits)} if splits else {}

    def _parts(self) -> dict[str, Part]:
        reward = {"reward": self.reward.part} if self.reward else {}
        return self.policy.parts | {"algorithm": self.algorithm} | reward

    @property
    def parts(self) -> dict[str, Any]:
        """What a manifest records of the features, the network, the algorithm and a user's reward."""
        return {kind: part.described() for kind, part in self._parts().items()}

    def input_hashes(self) -> dict[str, str]:
        hashes: dict[str, str] = {}
        for model in self.models():
            hashes |= model.hashes()
        return hashes | {kind: part.described()["hash"] for kind, part in self._parts().items() if not part.is_built_in}

    def task_settings(self) -> dict[str, Any]:
        """What a checkpoint keeps of the task."""
        return self.learned()

    def settings(self) -> dict[str, Any]:
        """All that decides which weights come of it, for its checkpoint."""
        config = self.config
        settings = {name: getattr(config, name) for name in ("steps", "seed", "precision", "scale_inputs")}
        settings["reward"] = name_of(config.reward)
        for group in SETTINGS_GROUPS:
            settings |= {f"{group}.{key}": _plain(value) for key, value in vars(getattr(config, group)).items()}
        settings |= {kind: [part["target"], part["arguments"]] for kind, part in self.parts.items()}
        return settings | self.task_settings() | {f"the hash of {key}": value for key, value in self.hashes.items()}

    # What it says

    @property
    def steps_made(self) -> int:
        """Batches are whole, so a training makes more than it was asked for."""
        return int(self.curve[-1]["step"])

    def method(self) -> str:
        return getattr(self.algorithm.target, "title", f"The algorithm {self.algorithm.name}")

    def where(self) -> str:
        """The words that follow its number of steps."""
        return f"of task={self.task.name}"

    def remarks(self) -> list[str]:
        """Further sentences about its method."""
        return [f"It started from the weights of {self.start.name}."] if self.start else []

    def story(self) -> str:
        """The method in a few sentences: as it is planned, or once it has run, as it went."""
        steps = f"{self.steps_made:,}" if self.curve else f"at least {self.config.steps:,}"
        features, network = (part.name for part in self.policy.parts.values())
        parts = f"features={features}, network={network} and reward={name_of(self.config.reward)}"
        sentences = [f"{self.method()}, with {parts}, for {steps} steps {self.where()}.", *self.remarks()]
        if self.ended_by:
            sentences.append(f"The callback {self.ended_by} ended it, of {self.config.steps:,} planned steps.")
        return " ".join(sentences)

    def summary(self) -> dict[str, Any]:
        """What the results of a finished training say of it."""
        return {"steps": self.steps_made, "story": self.story()}

    def reported_on(self, task: Task) -> Task:
        """The task of the comparison that ends it."""
        return task

    # How it learns

    def learn(self, batch: int, steps_done: int) -> tuple[int, dict[str, float]]:
        """Play one batch, and learn from it. Raises FloatingPointError if the training has diverged."""
        rng = np.random.default_rng([self.config.seed, batch])
        torch.manual_seed(int(np.random.default_rng([self.config.seed, batch, 1]).integers(2**62)))
        device = device_of(self.policy.network)
        own = [part.name for part in self._parts().values() if not part.is_built_in]
        if not is_ours(type(self.task).__module__):
            own.append(self.task.name)
        blame = blamed(f"training with {', '.join(own)}", but=FloatingPointError) if own else nullcontext()
        with blame, repeatable(device):
            steps, figures = self.learner.learn(batch, steps_done / self.config.steps, rng)
        with torch.no_grad():
            outputs = self.policy.network(self.probe.to(device))
        is_bounded = all(output.abs().max() < self.most_output() for output in outputs)
        if not (is_bounded and all(map(math.isfinite, figures.values()))):
            raise FloatingPointError
        return steps, figures

    def most_output(self) -> float:
        """Beyond this, the network has diverged."""
        return MAX_OUTPUT if is_ours(type(self.task).__module__) and not self.reward else MAX_OWN_OUTPUT

    def scores(self) -> dict[str, float]:
        """On the split that it learns from and on another: if the two part, it is memorising."""
        splits = (TRAIN, VALIDATION) if self.task.split == TRAIN else (self.task.split,)
        return {f"{split}_{self.score_name}": self.score(self.task.on(split)) for split in splits}

    def score(self, task: Any) -> float:
        """Of a short evaluation."""
        seeds = split_seeds(task.split, self.config.seed, min(VALIDATION_EPISODES, task.batch))
        stepper = Stepper(task.episodes(len(seeds)))
        return float(play_seeds(self.player, task, stepper, seeds, Casting()).scores.mean())


def _plain(value: Any) -> Any:
    """A setting as JSON can hold it, with names for any parts."""
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value if value is None or isinstance(value, int | float) else name_of(value)


def training_of(config: TrainingConfig, task: Task) -> Training:
    return seam_of(task, "training", Training)(config, task)
