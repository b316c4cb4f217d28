"""PPO for a seat that names its own words. Rewards teach it where to look and when to guess, and labels what to say."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from pixo_ai.core.settings import Amount
from pixo_ai.learning.algorithms.ppo import PPO, PPOConfig
from pixo_ai.learning.experience import NO_LABEL, Experience

SMOOTHING = 0.05


@dataclass(frozen=True)
class WordPPOConfig(PPOConfig):
    """The settings of `algorithm=word_ppo`: those of `ppo`, and this.

    Args:
        word_weight: Of the supervised loss on the true word, with algorithm=word_ppo.
    """

    word_weight: Amount = 4.0


class WordPPO(PPO):
    settings_class = WordPPOConfig
    reads_labels = True
    config: WordPPOConfig

    def __init__(self, network: nn.Module, config: WordPPOConfig) -> None:
        super().__init__(network, config)
        self.title += ", and a supervised loss on the true word"
        self.totals: Tensor | float = 0.0  # of this update: the word loss, the words named, and the labels

    @property
    def words(self) -> slice:
        return slice(self.word_actions.start, self.word_actions.stop)

    def narrowed(self, logits: Tensor, masks: Tensor) -> Tensor:
        """Of the words, only the best is tried. To sample among them would make every early guess look worse."""
        best = logits[:, self.words].masked_fill(~masks[:, self.words], -torch.inf).argmax(1, keepdim=True)
        masks = masks.clone()
        masks[:, self.words] &= torch.arange(len(self.word_actions), device=masks.device) == best
        return masks

    def extra_loss(self, logits: Tensor, steps: Experience, rows: Tensor) -> Tensor:
        assert steps.labels is not None
        labels = steps.labels[rows]
        word_logits = logits[:, self.words].float()
        word_loss = cross_entropy(
            word_logits, labels, ignore_index=NO_LABEL, reduction="sum", label_smoothing=SMOOTHING
        )
        named = (word_logits.argmax(1) == labels).sum()
        labelled = (labels != NO_LABEL).sum()
        self.totals = self.totals + torch.stack([word_loss.detach(), named, labelled])
        return self.config.word_weight * word_loss / labelled.clamp(min=1)

    def update(self, batch: Experience, progress: float) -> dict[str, float]:
        figures = super().update(batch, progress)
        word_loss, named, labelled = torch.as_tensor(self.totals).tolist()
        self.totals = 0.0
        return figures | ({"word_loss": word_loss / labelled, "word_accuracy": named / labelled} if labelled else {})
