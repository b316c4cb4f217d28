"""A policy and its algorithm, made ready to learn a task."""

import copy
import math
from collections import deque
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.parts import Part, blamed, name_of
from pixo_ai.core.sources import is_ours
from pixo_ai.eyes.no_eyes import is_no_eyes
from pixo_ai.harness.casting import Casting
from pixo_ai.harness.players import Player
from pixo_ai.harness.returns import play_seeds, split_seeds
from pixo_ai.harness.rewards import WIN, own_reward
from pixo_ai.harness.stepper import Stepper
from pixo_ai.harness.task import TEST, TRAIN, VALIDATION, Task, briefing_of, seam_of
from pixo_ai.learning.callbacks import Callbacks
from pixo_ai.learning.collector import Collector, ExperienceCollector, checked_batch
from pixo_ai.learning.config import Practice, TrainingConfig, keys_in
from pixo_ai.learning.first_policy import (
    SAMPLE_EPISODES,
    check_pair,
    checked_features,
    fit_inputs,
    named_part,
    policy_parts,
    random_decisions,
    started_policy,
)
from pixo_ai.learning.games import Games
from pixo_ai.learning.league import League, fixed_opponents
from pixo_ai.learning.learner import Learner
from pixo_ai.learning.method import (
    ALGORITHMS,
    OPPONENT_KEYS,
    WIDTH,
    Reasons,
    keys_of_algorithm,
    settings_class_of,
    unread_by_parts,
)
from pixo_ai.learning.networks import device_of, one_step
from pixo_ai.learning.policy import Interface, Policy
from pixo_ai.learning.roster import roster_of
from pixo_ai.nn.devices import keep_freed_memory, pick_device, pick_precision, place, repeatable

MAX_OUTPUT = 1e4  # in our tasks, healthy logits and values are below 100
MAX_OWN_OUTPUT = 1e9  # with a user's task or reward, whose returns may be of any size
PROBED_EVERY = 8
MOST_PROBED_BYTES = 2**21
USUAL_WIDTH = 64
LEAST_FOR_BFLOAT16 = 50_000  # weights; a smaller network loses more by the casts than it gains
VALIDATION_EPISODES = 256


class Training:
    """A policy and its algorithm, ready to learn. A task or an algorithm may override the methods below `__init__`.

    Args:
        config: The settings that were asked for.
        task: What to learn. In place of `play_train` or `play_test`, it learns on the config's `learns_on`.

    Attributes:
        config: The settings that really run.
        practice: Those that any algorithm takes, such as `ppo.imitate`.
        algorithm_settings: The algorithm's own, if it has a `settings_class`.
        unread: The keys that it does not read, each with the reason.
        hashes: Of all that a user can change between two runs with one config.
        curve: The rows of its learning curves, once it has run.
        ended_by: The callback that ended it early, if one did.
    """

    rewards: Sequence[str] = (WIN,)  # those that the task itself can pay
    score_name = "return"
    practice_class = Practice

    def __init__(self, config: TrainingConfig, task: Task) -> None:
        keep_freed_memory()
        if task.split == TEST:
            notify(f"a policy never learns on play_test, so this one learns on {config.learns_on}.")
        self.task: Any = task.on(config.learns_on) if task.split in (TRAIN, TEST) else task
        self.roster = roster_of(self.task)
        self.algorithm = named_part("algorithm", config.algorithm, task, ALGORITHMS, task.algorithms)
        self.asked_parts = policy_parts(config, task, self.roster.policy_class())
        self.reward = own_reward(config.reward, self.rewards)
        self.callbacks = Callbacks(config.callbacks)
        self.config = config
        self.practice: Any = config.read(self.practice_class)
        kind = settings_class_of(self.algorithm)
        self.algorithm_settings: Any = kind and config.read(kind)
        self.unread = self.unread_keys()
        self.start = self.roster.load(self.practice.start) if self.practice.start else None
        self.teacher = self.roster.load(self.practice.imitate) if self.practice.imitate else None
        if self.teacher and self.teacher.privileged:
            raise PixoError(f"{self.teacher.name} is privileged, so a policy cannot imitate it. Choose another agent.")
        self.opponents = fixed_opponents(config.opponents, self.roster.load)
        self.device = pick_device(config.device)
        self.curve: Sequence[dict[str, float]] = ()
        self.ended_by: str | None = None

        briefing, sample = self.sample()
        self.briefing = briefing
        self.policy = self.first_policy(briefing, sample)
        if self.policy.reads_beliefs and config.learns_on != TRAIN:
            raise PixoError(
                f"learns_on={config.learns_on} is for a seat with eyes=none. Eyes know those drawings, and would be "
                "surer of them than of any in play. Leave it out."
            )
        self.policy.learned = {}
        self.policy.prepare(briefing)
        place(self.policy.modules, self.device)
        self.precision = self.settled_precision()
        features = self.policy.features_of(sample.observation, sample.sheets)
        probed = features[::PROBED_EVERY][: 1 + MOST_PROBED_BYTES // (features[0].size * 4)]
        self.probe = torch.from_numpy(probed.copy())  # to see whether it has diverged
        self.player = Player("policy", self.policy, self.needs())
        self.learner = self.new_learner()
        self.policy.learned = self.learned() | self._inherited()
        self.hashes = self.input_hashes()

    # What it is made of

    @classmethod
    def read_keys(cls, algorithm: Part, task: Any) -> set[str]:
        """Those of `ppo.*` and `dqn.*` that it reads with an algorithm."""
        keys = {*keys_in(cls.practice_class), *keys_of_algorithm(algorithm)} - {"ppo.copies"}
        return keys if task.has_opponents else keys - {*OPPONENT_KEYS}

    def unread_keys(self) -> Reasons:
        read = self.read_keys(self.algorithm, self.task)
        unread = {key: f"it is no setting of task={self.task.name}" for key in self.config.grouped if key not in read}
        for name in (*self.task.algorithms, *ALGORITHMS):
            other = named_part("algorithm", name, self.task, ALGORITHMS, self.task.algorithms)
            reason = f"it is a setting of algorithm={name}, and this is algorithm={self.algorithm.name}"
            unread |= dict.fromkeys(unread.keys() & keys_of_algorithm(other), reason)
        if self.config.opponents and not self.task.has_opponents:
            raise PixoError(f"task={self.task.name} has no opponents. For several players, see docs/tasks.md.")
        if self.task.has_opponents and not self.config.opponents:
            unread |= dict.fromkeys(OPPONENT_KEYS, "there are no opponents=")
        keeps_width = not getattr(self.practice, "widen", False)
        return unread_by_parts(read, self.practice, self.asked_parts["network"], keeps_width) | unread

    def real_keys(self) -> dict[str, Any]:
        """The values that it takes for the keys that it has."""
        real: dict[str, Any] = {}
        for record in filter(None, (self.practice, self.algorithm_settings)):
            real |= {key: getattr(record, name) for key, name in keys_in(record).items()}
        return real if self.algorithm_settings else real | {WIDTH: self.network_arguments()["width"]}

    def settled_precision(self) -> torch.dtype:
        """Only a network with a `precision` attribute can be told to leave float32."""
        network = self.policy.network
        if not hasattr(network, "precision"):
            if self.config.precision not in ("auto", "float32"):
                self.unread["precision"] = f"the network {self.policy.parts['network'].name} learns in float32"
            self.config = replace(self.config, precision="float32")
            return torch.float32
        is_small = sum(weight.numel() for weight in network.parameters()) < LEAST_FOR_BFLOAT16
        name = "float32" if is_small and self.config.precision == "auto" else self.config.precision
        network.precision = pick_precision(name, self.device)
        return network.precision

    def sample(self) -> tuple[Any, Any]:
        """The policy's briefing, and decisions from random play, which give its sizes and the scale of its inputs."""
        stepper = Stepper(self.task.episodes(SAMPLE_EPISODES))
        return briefing_of(self.task, stepper.episodes), random_decisions(self.task, stepper)

    def interface(self, briefing: Any, sample: Any, inputs: int) -> Interface:
        observe = None if sample.sheets is None else "pixels"
        return Interface(sample.observation.shape[1], inputs, sample.mask.shape[1], observe)

    def network_arguments(self) -> dict[str, Any]:
        """For a built-in network."""
        return {"width": getattr(self.algorithm_settings, "width", self.config.grouped.get(WIDTH, USUAL_WIDTH))}

    def word_actions(self) -> range:
        """Those of the policy's actions that each name a word."""
        return self.task.episodes(1).word_actions

    def first_policy(self, briefing: Any, sample: Any) -> Any:
        return started_policy(self.start, self.asked_parts) if self.start else self.new_policy(briefing, sample)

    def new_policy(self, briefing: Any, sample: Any) -> Any:
        network = self.asked_parts["network"]
        if network.is_built_in:
            network = replace(network, arguments=self.network_arguments() | dict(network.arguments))
        if network.reference == "cnn":
            words = self.word_actions()
            network = replace(network, arguments={**network.arguments, "words": [words.start, words.stop]})
        features, packing = checked_features(self.asked_parts["features"], briefing, sample)
        check_pair(self.asked_parts, bool(packing))
        interface = replace(
            self.interface(briefing, sample, features.shape[1]),
            has_eyes=not is_no_eyes(getattr(getattr(briefing, "senses", None), "eyes", None)),
            packing=packing,
        )
        if sample.sheets is not None:
            interface = replace(interface, sheet_size=sample.sheets.shape[-1])
        torch.manual_seed(self.config.seed)
        policy = self.roster.policy_class()(self.asked_parts["features"], network, interface)
        fit_inputs(policy, features, self.config.scale_inputs)
        return policy

    def needs(self) -> dict[str, Any]:
        """The settings of the policy's seat."""
        return dict(self.start.needs) if self.start else {}

    def new_learner(self) -> Learner:
        algorithm = self.new_algorithm()
        self.title = str(getattr(algorithm, "title", f"The algorithm {self.algorithm.name}"))
        league = League(self.config.opponents, self.practice.prioritised)
        taught_share = self.practice.imitate_share if self.teacher else 0
        return Learner(self.config, self.policy, algorithm, self.new_collector(algorithm), league, taught_share)

    def new_algorithm(self) -> Any:
        algorithm = self.algorithm.build(self.policy.network, *filter(None, [self.algorithm_settings]))
        if algorithm is self.algorithm.target:
            raise PixoError("an algorithm is built around the network, so give its class, not an object.")
        if getattr(algorithm, "reads_labels", False):
            algorithm.word_actions = self.word_actions()
            if not algorithm.word_actions:
                raise PixoError(
                    f"algorithm={self.algorithm.name} learns from the true words, and this seat names none. Give "
                    "guess=words or eyes=none, or give your own episodes word_actions and labels."
                )
        return algorithm

    # Where it plays

    def new_collector(self, algorithm: Any) -> Collector:
        count, rollout = checked_batch(algorithm, self.config.steps)
        places = range(max(len(self.config.opponents), 1))
        share = -(-count // len(places))
        in_turn = self.tables()
        laid: dict[int, list[Games]] = {}
        for first in dict.fromkeys(map(in_turn.index, in_turn)):
            laid[first] = [self.staffed(in_turn[first], one, share, first * len(places) + one) for one in places]
        tables = deque(laid[in_turn.index(table)] for table in in_turn)
        turns = []
        for _ in in_turn:  # each opponent is a table ahead of the last, so that one batch holds several
            turns.append([tables[place % len(tables)][place] for place in places])
            tables.rotate(-1)
        return ExperienceCollector(algorithm, turns, rollout, self.reward, self.plays_only_our_code())

    def tables(self) -> list[Any]:
        """What `games` needs to know of each of the tables that take turns."""
        return list(self.practice.player_counts or [None])

    def games(self, table: Any, opponent: Any, count: int, seed: list[int]) -> Games:
        """Games at a table, against `self`, `past` or a player. With None, they are the task's own episodes."""
        if opponent is None:
            return Games(self.task.episodes(count), self.policy, seed)
        games = Games(self.task.turns(count, table), self.policy, seed, opponent)
        if isinstance(opponent, Player):
            games.rival = games.seated(opponent, self.briefing, self.task.slices)
        return games

    def staffed(self, table: Any, place: int, count: int, number: int) -> Games:
        """Games against the opponent at a place in the list. Agents that play in several have a copy for each."""
        opponents = self.config.opponents
        is_alone = len(opponents) <= 1 and len(self.tables()) == 1

        def own(player: Player) -> Player:
            return player if is_alone else replace(player, agent=copy.deepcopy(player.agent))

        opponent = own(self.opponents[place]) if place in self.opponents else (opponents or [None])[place]
        games = self.games(table, opponent, count, [self.config.seed, number])
        if games.episodes.actions != self.policy.interface.actions:
            raise PixoError(
                f"the policy has {self.policy.interface.actions} actions, and here there are {games.episodes.actions}. "
                "With ppo.start, give the settings that it learned with, such as its guess=."
            )
        if self.teacher:
            games.teacher = games.seated(own(self.teacher), self.briefing, getattr(self.briefing, "slices", {}))
        return games

    def plays_only_our_code(self) -> bool:
        """Whether that holds for the task, the features and the agents. A network draws no chance while it plays."""
        agents = [*self.opponents.values(), *filter(None, [self.teacher])]
        is_built_in = self.policy.parts["features"].is_built_in and is_ours(type(self.task).__module__)
        return is_built_in and all(map(_is_our_code, agents))

    # What it records

    def learned(self) -> dict[str, Any]:
        """What the policy's file says that it was trained with."""
        return {"task": self.task.name, "version": self.task.version, "split": self.task.split}

    def models(self) -> list[Player]:
        """The policies that it starts from or imitates."""
        return [model for model in (self.teacher, self.start) if model]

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
        for model in (*self.opponents.values(), *self.models()):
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
        settings["opponents"] = _plain(config.opponents)
        settings |= {key: _plain(value) for key, value in self.real_keys().items() if key not in self.unread}
        settings |= {kind: [part["target"], part["arguments"]] for kind, part in self.parts.items()}
        return settings | self.task_settings() | {f"the hash of {key}": value for key, value in self.hashes.items()}

    # What it says

    @property
    def steps_made(self) -> int:
        """Batches are whole, so a training makes more than it was asked for."""
        return int(self.curve[-1]["step"])

    def method(self) -> str:
        return self.title

    def where(self) -> str:
        """The words that follow its number of steps."""
        return f"of task={self.task.name} {self.against()}".strip()

    def against(self) -> str:
        names = ", ".join(dict.fromkeys(map(name_of, self.config.opponents)))
        return names and f"against {names}"

    def remarks(self) -> list[str]:
        """Further sentences about its method."""
        remarks = []
        if self.policy.is_recurrent and getattr(self.policy.network, "remembers", True):
            remarks.append("It has a memory.")
        if self.start:
            remarks.append(f"It started from the weights of {self.start.name}.")
        if self.teacher:
            imitated = max((row["step"] for row in self.curve if row.get("imitating")), default=0)
            share = imitated / self.steps_made if self.curve else self.practice.imitate_share
            remarks.append(f"It began by imitating {self.teacher.name}, for {share:.0%} of those steps.")
        return remarks + self.on_results()

    def on_results(self) -> list[str]:
        """Whom its results are against, where the tables do not say."""
        return [f"Its results are against {name_of(self.task.opponent)}."] if self.task.has_opponents else []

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
        torch.manual_seed(int(np.random.default_rng([self.config.seed, batch, 1]).integers(2**62)))
        device = device_of(self.policy.network)
        own = [part.name for part in self._parts().values() if not part.is_built_in]
        if not is_ours(type(self.task).__module__):
            own.append(self.task.name)
        blame = blamed(f"training with {', '.join(own)}", but=FloatingPointError) if own else nullcontext()
        with blame, repeatable(device):
            steps, figures = self.learner.learn(batch, steps_done)
        with torch.no_grad():
            outputs = one_step(self.policy.network, self.probe.to(device))[:2]
        is_bounded = all(output.abs().max() < self.most_output() for output in outputs)
        if not (is_bounded and all(map(math.isfinite, figures.values()))):
            raise FloatingPointError
        return steps, figures

    def most_output(self) -> float:
        """Beyond this, the network has diverged."""
        return MAX_OUTPUT if is_ours(type(self.task).__module__) and not self.reward else MAX_OWN_OUTPUT

    def scores(self) -> dict[str, float]:
        """On the split that it learns from and on another: if the two part, it is memorising."""
        splits = [self.task.split, VALIDATION] if self.task.split == self.config.learns_on else [self.task.split]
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


def _is_our_code(player: Player) -> bool:
    if isinstance(player.agent, Policy):
        return not player.agent.own_parts
    return player.part is not None and player.part.is_built_in


def training_class(algorithm: Any, task: Any) -> type[Training]:
    """The one that an algorithm brings, or else the task's."""
    target = named_part("algorithm", algorithm, task, ALGORITHMS, task.algorithms).target
    of_task = seam_of(task, "training", Training)
    kind = seam_of(target, "training", of_task) if hasattr(target, "training") else of_task
    if not issubclass(kind, of_task):
        raise PixoError(f"the training of algorithm={name_of(algorithm)} must derive from {of_task.__name__}.")
    return kind


def training_of(config: TrainingConfig, task: Task) -> Training:
    return training_class(config.algorithm, task)(config, task)
