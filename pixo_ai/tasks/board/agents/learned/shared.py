"""`network=shared`. On a CPU it runs in compiled code, for whichever algorithm calls it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pixo_ai.tasks.board.agents.learned.compiled_gradient import compiled_pass
from pixo_ai.tasks.board.agents.learned.feature_columns import TableFeatures
from pixo_ai.tasks.board.agents.learned.network import SharedLayers, no_secrets
from pixo_ai.tasks.board.game.actions import CHOICES, FREE_DOOR, FREE_DOORS, Action
from pixo_ai.tasks.board.game.state import Phase

DECIDING = TableFeatures.offset("deciding") // 4
ACTIONS_OF_PHASE: dict[Phase, Sequence[int]] = {
    Phase.DROP: range(Action.DROP, Action.STOCK),
    Phase.FILL: range(Action.STOCK, Action.ROAD_DOOR),
    Phase.ROAD: range(Action.ROAD_DOOR, Action.DOOR),
    Phase.DOOR: [*range(Action.DOOR, Action.PUSH), *range(FREE_DOOR, FREE_DOOR + FREE_DOORS)],
    Phase.PUSH: range(Action.PUSH, Action.GUESS),
    Phase.GUESS: range(Action.GUESS, CHOICES),
    Phase.ROUND: range(Action.GUESS, CHOICES),
}
MAY_BE_LEGAL = np.array(
    [
        np.isin(np.arange(CHOICES + FREE_DOORS), ACTIONS_OF_PHASE[Phase(phase)])
        for phase in range(len(ACTIONS_OF_PHASE))
    ],
    np.float32,
)


class SharedNetwork(SharedLayers):
    """In compiled code, only the actions of a decision's phase get logits. The others are illegal, and get 0."""

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        is_plain = features.is_cpu and features.dtype == torch.float32 and not features.requires_grad
        if self.recurrent or not is_plain:
            return super().forward(features)
        phases = features[:, DECIDING : DECIDING + len(MAY_BE_LEGAL)]
        mask = phases @ torch.from_numpy(MAY_BE_LEGAL[:, : self.actions]) > 0
        return compiled_pass(self, features, mask, no_secrets(features))
