"""The layers of `network=shared`, which is built around the boxes and the seats, and their sums in torch."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pixo_ai.core.errors import PixoError, check_flag, check_integer
from pixo_ai.learning.networks import MAX_WIDTH
from pixo_ai.tasks.board.agents.learned.features import FEATURES_SIZE, ODDS, PARTS, RIVALS
from pixo_ai.tasks.board.agents.learned.move_features import MOVE_COLUMNS, MOVES_SIZE
from pixo_ai.tasks.board.game.actions import CHOICES, FREE_DOORS
from pixo_ai.tasks.board.game.rules import BOXES, SEATS
from pixo_ai.tasks.board.table.privileged import PRIVILEGED_FEATURES

SMALL, MEMORY = 16, 32


def no_secrets(features: Tensor) -> Tensor:
    """Privileged features of no box, for a critic that reads the summary alone."""
    return features.new_zeros(len(features), 0, PRIVILEGED_FEATURES)


def layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(inplace=True))


class Scorer(nn.Module):
    """Numbers for each of a set of things, from the thing and the summary of the game."""

    def __init__(self, inputs: int, summary: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.thing = nn.Linear(inputs, hidden, bias=False)
        self.context = nn.Linear(summary, hidden)
        self.out = nn.Linear(hidden, outputs)

    def forward(self, things: Tensor, summary: Tensor) -> Tensor:
        hidden = (self.thing(things) + self.context(summary)[:, None]).relu_()
        return self.out(hidden).transpose(1, 2)


class SharedLayers(nn.Module):
    """One set of weights reads every box, and one every opponent; a summary joins them.

    `compiled_network.py` and `compiled_gradient.py` do the same sums, and change when it does.
    """

    def __init__(
        self, inputs: int = FEATURES_SIZE, actions: int = CHOICES, width: int = 64, recurrent: bool = False
    ) -> None:
        super().__init__()
        self.actions = actions
        self.chooses_doors = actions == CHOICES + FREE_DOORS
        self.moves_start = inputs - MOVES_SIZE * self.chooses_doors
        if self.moves_start not in (FEATURES_SIZE, FEATURES_SIZE + SEATS) or not (
            actions == CHOICES or self.chooses_doors
        ):
            raise PixoError("network=shared takes features=tactical or informed, and picks no words. Try network=mlp.")
        check_integer("the network's width", width, 2, MAX_WIDTH)
        check_flag("the network's recurrent", recurrent)
        self.width = width
        self.recurrent = recurrent
        wide = 2 * width
        narrow = width // 2
        self.inputs = inputs
        self.knows_eyes = self.moves_start > FEATURES_SIZE
        sizes = {name: shape[1] for name, shape in PARTS.items()}
        self.box = layer(sizes["boxes"], width)
        self.opponent = layer(sizes["opponents"], narrow)
        self.summary = nn.Sequential(layer(sizes["table"] + width + narrow, wide), layer(wide, wide))
        self.box_actions = Scorer(width, wide, width, 2)
        self.pushes = Scorer(narrow, wide, narrow, 2)
        self.slot_actions = Scorer(sizes["slots"], wide, SMALL, 2)
        self.road_doors = Scorer(sizes["doors"], wide, SMALL, 1)
        self.lone_actions = nn.Linear(wide, 2)
        # Only the critic reads privileged features, and nothing flows from it to an action. Stored weights bear
        # these two layers' names.
        self.secrets = nn.Linear(PRIVILEGED_FEATURES, narrow)
        self.secret_boxes = nn.Linear(width, narrow, bias=False)
        self.critic = layer(wide + narrow, width)
        self.value = nn.Linear(width, 2)
        self.is_shaped = False  # whether values may leave the range of the game's own rewards
        nn.init.zeros_(self.value.weight)
        if recurrent:
            self.memory = nn.GRU(width, MEMORY)
            self.recall = nn.Linear(MEMORY, width)
        if self.knows_eyes:
            self.table_eyes = nn.Linear(SEATS, wide, bias=False)
            self.opponent_eyes = nn.Linear(1, narrow, bias=False)
        if self.chooses_doors:
            self.free_doors = Scorer(MOVE_COLUMNS, wide, 2 * SMALL, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(features, True, no_secrets(features))

    @property
    def critic_layer(self) -> Any:
        return self.critic[0]

    def summary_layer(self, number: int) -> nn.Module:
        """Without its ReLU."""
        return self.summary.get_submodule(f"{number}.0")

    def heads(
        self,
        features: Tensor,
        with_logits: bool,
        privileged: Tensor | None,
        past: Tensor | list[int] | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Logits if they are asked for, and values if there are `privileged` features. The other is left empty.

        For a recurrent network, `past` is each row's memory `[n, boxes, MEMORY]`, which is updated in place, or else
        the lengths of the whole games that the rows hold, one after the other.
        """
        appended = (self.moves_start - FEATURES_SIZE, self.inputs - self.moves_start)
        *parts, eyes, moves = features.split([*map(math.prod, PARTS.values()), *appended], 1)
        table, boxes, opponents, slots, doors = (
            part.reshape(-1, *shape) for part, shape in zip(parts, PARTS.values(), strict=True)
        )
        boxes = self.box(boxes)
        others = self.opponent[0](opponents)
        if self.knows_eyes:
            others = others + self.opponent_eyes(eyes[:, 1:, None])
        others = others.relu() * opponents[..., :1]
        if self.recurrent and past is not None:
            boxes = boxes + self.recall(self.remember(boxes.float(), past))
        hidden = self.summary_layer(0)(torch.cat([table[:, 0], boxes.sum(1) / 3, others.sum(1) / 2], 1))
        summary = self.summary[1]((hidden + self.table_eyes(eyes) if self.knows_eyes else hidden).relu_())
        logits = self.logits(summary, boxes, others, slots, doors) if with_logits else features.new_zeros(0)
        if with_logits and self.chooses_doors:
            logits = torch.cat([logits, self.free_doors(moves.unflatten(1, (FREE_DOORS, -1)), summary)[:, 0]], 1)
        if privileged is None:
            return logits, features.new_zeros(0)
        known = (self.secrets(privileged) + self.secret_boxes(boxes[:, : privileged.shape[1]])).relu_().sum(1) / 3
        hidden = self.critic(torch.cat([summary, known], 1)).float()
        # It corrects the log-odds of a rough reckoning, in which a step is worth about as much in any position.
        odds = 2 * table[:, 0, ODDS].float()
        rivals = 4 * table[:, 0, RIVALS].float()
        with torch.autocast(features.device.type, enabled=False):
            correction, offset = self.value(hidden).unbind(1)
        chance = (odds + correction).sigmoid()
        return logits, chance - (1 - chance) / rivals + self.is_shaped * offset

    def logits(self, summary: Tensor, boxes: Tensor, others: Tensor, slots: Tensor, doors: Tensor) -> Tensor:
        door, guess = self.box_actions(boxes, summary).unbind(1)
        new_card, passing = self.lone_actions(summary).split(1, 1)
        slot_actions = self.slot_actions(slots, summary).flatten(1)
        road_doors = self.road_doors(doors, summary)[:, 0]
        return torch.cat(
            [slot_actions, new_card, road_doors, door, self.pushes(others, summary).flatten(1), guess, passing], 1
        )

    def remember(self, boxes: Tensor, past: Tensor | list[int]) -> Tensor:
        with torch.autocast(boxes.device.type, enabled=False):
            if isinstance(past, Tensor):
                memory = self.memory(boxes.flatten(0, 1)[None], past.flatten(0, 1)[None])[0]
                return past.copy_(memory.view_as(past))
            games = pad_sequence(list(boxes.split(past)))
            memory = self.memory(games.flatten(1, 2))[0].unflatten(1, (len(past), BOXES))
            played = (torch.arange(len(games)) < torch.tensor(past)[:, None]).flatten().nonzero()[:, 0]
            return memory.transpose(0, 1).flatten(0, 1)[played.to(boxes.device)]
