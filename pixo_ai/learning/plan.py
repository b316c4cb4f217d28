"""`Plan`, the released form of a training's settings. `pixo_ai.train` needs none."""

from dataclasses import dataclass, fields

from pixo_ai.learning.config import PPOConfig, TrainingConfig


@dataclass(frozen=True)
class Plan(PPOConfig, TrainingConfig):
    """A `TrainingConfig` that takes the keywords of its `ppo` directly."""

    def __post_init__(self) -> None:
        ppo = PPOConfig(**{field.name: getattr(self, field.name) for field in fields(PPOConfig)})
        object.__setattr__(self, "ppo", ppo)
        TrainingConfig.__post_init__(self)
