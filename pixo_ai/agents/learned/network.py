"""The policy network. One set of weights reads every box, and one every opponent; a summary joins them."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pixo_ai.agents.learned.features import ODDS, PARTS, RIVALS
from pixo_ai.game.rules import BOXES
from pixo_ai.table.privileged import PRIVILEGED_FEATURES

SMALL, MEMORY = 16, 32
ILLEGAL = -1e4


def layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(inplace=True))


class Scorer(nn.Module):
    """Numbers for each of a set of things, from the thing and the summary of the game."""

    def __init__(self, inputs: int, summary: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.thing, self.context = nn.Linear(inputs, hidden, bias=False), nn.Linear(summary, hidden)
        self.out = nn.Linear(hidden, outputs)

    def forward(self, things: Tensor, summary: Tensor) -> Tensor:
        hidden = (self.thing(things) + self.context(summary)[:, None]).relu_()
        return self.out(hidden).transpose(1, 2)


class PolicyNetwork(nn.Module):
    def __init__(self, width: int = 64, recurrent: bool = False) -> None:
        super().__init__()
        self.width, self.recurrent, wide, narrow = width, recurrent, 2 * width, width // 2
        sizes = {name: shape[1] for name, shape in PARTS.items()}
        self.box, self.opponent = layer(sizes["boxes"], width), layer(sizes["opponents"], narrow)
        self.summary = nn.Sequential(layer(sizes["table"] + width + narrow, wide), layer(wide, wide))
        self.box_actions = Scorer(width, wide, width, 2)
        self.pushes = Scorer(narrow, wide, narrow, 2)
        self.slot_actions = Scorer(sizes["slots"], wide, SMALL, 2)
        self.road_doors = Scorer(sizes["doors"], wide, SMALL, 1)
        self.lone_actions = nn.Linear(wide, 2)
        # Only the critic is told the secrets, and nothing flows from it to an action.
        self.secrets, self.secret_boxes = nn.Linear(PRIVILEGED_FEATURES, narrow), nn.Linear(width, narrow, bias=False)
        self.critic, self.value = layer(wide + narrow, width), nn.Linear(width, 2)
        self.is_shaped = False  # whether values may leave the range of the game's own rewards
        nn.init.zeros_(self.value.weight)
        if recurrent:
            self.memory, self.recall = nn.GRU(width, MEMORY), nn.Linear(MEMORY, width)

    def forward(
        self,
        features: Tensor,
        mask: Tensor | None,
        secrets: Tensor | None = None,
        past: Tensor | list[int] | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Log-probabilities of the actions if there is a `mask`, and values if there are `secrets`.

        For a recurrent network, `past` is each row's memory `[n, boxes, MEMORY]`, which is updated in place, or else
        the lengths of the whole games that the rows hold, one after the other.
        """
        parts = features.split([rows * columns for rows, columns in PARTS.values()], 1)
        table, boxes, opponents, slots, doors = (
            part.reshape(-1, *shape) for part, shape in zip(parts, PARTS.values(), strict=True)
        )
        boxes, others = self.box(boxes), self.opponent(opponents) * opponents[..., :1]
        if self.recurrent and past is not None:
            boxes = boxes + self.recall(self.remember(boxes.float(), past))
        summary = self.summary(torch.cat([table[:, 0], boxes.sum(1) / 3, others.sum(1) / 2], 1))
        log_probabilities = (
            summary.new_zeros(0) if mask is None else self.choose(summary, boxes, others, slots, doors, mask)
        )
        if secrets is None:
            return log_probabilities, log_probabilities.new_zeros(len(features))
        known = (self.secrets(secrets) + self.secret_boxes(boxes)).relu_().sum(1) / 3
        hidden = self.critic(torch.cat([summary, known], 1)).float()
        # It corrects the log-odds of a rough reckoning, in which a step is worth about as much in any position.
        odds, rivals = 2 * table[:, 0, ODDS].float(), 4 * table[:, 0, RIVALS].float()
        with torch.autocast("cpu", enabled=False):
            correction, offset = self.value(hidden).unbind(1)
        chance = (odds + correction).sigmoid()
        return log_probabilities, chance - (1 - chance) / rivals + self.is_shaped * offset

    def choose(
        self, summary: Tensor, boxes: Tensor, others: Tensor, slots: Tensor, doors: Tensor, mask: Tensor
    ) -> Tensor:
        door, guess = self.box_actions(boxes, summary).unbind(1)
        new_card, passing = self.lone_actions(summary).split(1, 1)
        slot_actions, road_doors = self.slot_actions(slots, summary).flatten(1), self.road_doors(doors, summary)[:, 0]
        logits = torch.cat(
            [slot_actions, new_card, road_doors, door, self.pushes(others, summary).flatten(1), guess, passing], 1
        )
        return torch.where(mask, logits.float(), ILLEGAL).log_softmax(1)

    def remember(self, boxes: Tensor, past: Tensor | list[int]) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            if isinstance(past, Tensor):
                memory = self.memory(boxes.flatten(0, 1)[None], past.flatten(0, 1)[None])[0]
                return past.copy_(memory.view_as(past))
            games = pad_sequence(list(boxes.split(past)))
            memory = self.memory(games.flatten(1, 2))[0].unflatten(1, (len(past), BOXES))
            return memory.transpose(0, 1)[torch.arange(len(games)) < torch.tensor(past)[:, None]]
