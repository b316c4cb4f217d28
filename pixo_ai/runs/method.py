"""Let a run's config say which method really runs."""

from typing import TYPE_CHECKING, Any

from pixo_ai.learning.config import TrainingConfig
from pixo_ai.runs.job import Job

if TYPE_CHECKING:
    from pixo_ai.learning.training import Training

OVERRULED = "with no lookahead it takes another value; give ppo.lookahead=false to choose for yourself"


def take_settings(job: Job, asked: TrainingConfig, training: "Training") -> None:
    """Refuse a key that the user gave and the training does not read, or overrules."""
    from pixo_ai.nn.devices import described

    changed: dict[str, Any] = {"precision": training.config.precision}
    for group in ("ppo", "dqn"):
        then, now = vars(getattr(asked, group)), vars(getattr(training.config, group))
        changed |= {f"{group}.{key}": now[key] for key in now if now[key] != then[key]}
    reasons = {key: OVERRULED for key in changed if key != "precision"} | training.unread
    job.leave_unread(reasons, {key: changed.get(key, job.value(key)) for key in reasons})
    job.adjust(changed)
    job.used_device(described(training.device, training.precision))
