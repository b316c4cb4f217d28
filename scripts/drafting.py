"""Learn to choose among drafts, by one step of policy iteration over a seat's drafts alone.

A seat chooses a draft only a few times in a game, so each choice leads straight to its next, and all between is the
environment. A critic gives each choice a TD(lambda) advantage. The `drafter`'s network and the tactician's prices are
both regressions of that advantage on the draft that was taken.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pixo_ai.core.progress import progress
from pixo_ai.harness.players import Player
from pixo_ai.tasks.board.agents.dispatch import Dispatcher
from pixo_ai.tasks.board.agents.drafting import features
from pixo_ai.tasks.board.agents.drafting.drafter import advantages
from pixo_ai.tasks.board.agents.protocol import Decisions
from pixo_ai.tasks.board.agents.scripted.baselines import Tactician
from pixo_ai.tasks.board.game.rules import SEATS, Rules
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Table

GAMES_A_BATCH, MINIBATCH = 2048, 2048
WIDTH, TRAITS = 64, 12


class Choices(NamedTuple):
    """A row for each draft that was taken. A seat's choices in one game stand together, in their order."""

    position: np.ndarray
    draft: np.ndarray
    is_last: np.ndarray
    won: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Explorer(Tactician):
    """It takes the first draft, which is a random one, and notes each that it took."""

    def __init__(self) -> None:
        super().__init__()
        self.noted: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def act(self, decisions: Decisions) -> np.ndarray:
        if len(rows := features.drafting_rows(decisions)):
            seen = decisions.observation[rows]
            position = features.position_features(seen)
            draft = features.draft_features(seen, 1)[:, 0]
            self.noted.append((decisions.games[rows], position.astype(np.float16), draft.astype(np.float16)))
        return super().act(decisions)

    def score_drafts(self, observations: np.ndarray, drafts: int) -> np.ndarray:
        return np.zeros((len(observations), drafts))


def collect(players: int, games: int, rng: np.random.Generator) -> Choices:
    """The choices of all seats in some games on `play_train`, rounded up to whole batches."""
    explorer = Explorer()
    senses = Senses(drafts=2)
    batches = []
    table = Table(Setup(Rules(players=players), [senses], split="play_train"), min(games, GAMES_A_BATCH))
    dispatcher = Dispatcher(table, [(Player("explorer", explorer), senses)])
    dispatcher.role[:] = 0
    with progress(f"Drafting, with {players} players", games) as advance:
        for _ in range(0, games, GAMES_A_BATCH):
            explorer.noted = []
            dispatcher.play_on(table.reset(rng.integers(2**62, size=len(table.rows))))
            episode, position, draft = map(np.concatenate, zip(*explorer.noted, strict=True))
            order = np.argsort(episode, kind="stable")
            game, seat = np.divmod(episode[order], SEATS)
            is_last = np.diff(episode[order], append=-1) != 0
            won = table.games["winner"][game] == seat
            batches.append(Choices(position[order], draft[order], is_last, won))
            advance(len(table.rows))
    return Choices.joined(batches)


def lambda_returns(choices: Choices, values: np.ndarray, trace: float) -> np.ndarray:
    returns = choices.won.astype(np.float32)
    rows = np.flatnonzero(choices.is_last)
    while len(rows := rows[(rows > 0) & ~choices.is_last[rows - 1]] - 1):
        returns[rows] = trace * returns[rows + 1] + (1 - trace) * values[rows + 1]
    return returns


def _descend(
    parameters: Sequence[Tensor],
    loss: Callable[[np.ndarray], Tensor],
    count: int,
    epochs: int,
    rng: np.random.Generator,
) -> None:
    batches = [rows for _ in range(epochs) for rows in np.array_split(rng.permutation(count), count // MINIBATCH + 1)]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05)
    for step, rows in enumerate(batches):
        optimiser.param_groups[0]["lr"] = 5e-3 * (1 - step / len(batches))
        optimiser.zero_grad()
        loss(rows).backward()
        optimiser.step()


def _rows_of(array: np.ndarray, rows: np.ndarray | slice) -> Tensor:
    return torch.from_numpy(array[rows]).float()


def estimate_advantages(choices: Choices, rng: np.random.Generator, trace: float = 0.4) -> np.ndarray:
    """How much better each choice turned out than its position promised. The critic is fitted to these choices."""
    critic = nn.Sequential(nn.Linear(choices.position.shape[1], WIDTH), nn.SiLU(), nn.Linear(WIDTH, 1), nn.Flatten(0))
    count = len(choices.won)
    returns = choices.won.astype(np.float32)

    def loss(rows: np.ndarray) -> Tensor:
        logits = critic(_rows_of(choices.position, rows))
        return nn.functional.binary_cross_entropy_with_logits(logits, _rows_of(returns, rows))

    for _ in range(2):
        _descend(list(critic.parameters()), loss, count, 1, rng)
        with torch.no_grad():
            parts = [
                critic(_rows_of(choices.position, np.s_[at : at + MINIBATCH])) for at in range(0, count, MINIBATCH)
            ]
        values = torch.cat(parts).sigmoid().numpy()
        returns = lambda_returns(choices, values, trace)
    return returns - values


def fit_network(
    choices: Choices, gains: np.ndarray, rng: np.random.Generator, epochs: int = 2
) -> dict[str, np.ndarray]:
    """The weights of a `Drafter`."""
    weights = {}
    for name, inputs in (("position", choices.position), ("draft", choices.draft)):
        for layer, shape in (("in", (inputs.shape[1], WIDTH)), ("out", (WIDTH, TRAITS))):
            weights[f"{name}_{layer}"] = rng.standard_normal(shape) / np.sqrt(2 * shape[0])
            weights[f"{name}_{layer}_bias"] = np.zeros(shape[1])
    tensors = {name: torch.tensor(array, dtype=torch.float32, requires_grad=True) for name, array in weights.items()}
    scale = 1 / gains.std()

    def loss(rows: np.ndarray) -> Tensor:
        found = advantages(tensors, _rows_of(choices.position, rows), _rows_of(choices.draft, rows)[:, None])[:, 0]
        return nn.functional.mse_loss(found, scale * _rows_of(gains, rows))

    _descend(list(tensors.values()), loss, len(gains), epochs, rng)
    fitted = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
    return fitted | {name: fitted[name] / np.float32(scale) for name in ("draft_out", "draft_out_bias")}


def fit_worths(choices: Choices, gains: np.ndarray, ridge: float = 300.0) -> np.ndarray:
    """The tactician's `[CIRCUMSTANCES, QUALITIES]`, by ridge regression."""
    shape = len(features.CIRCUMSTANCES), len(features.QUALITIES) + 1  # a constant takes what no draft changes
    gram = ridge * np.eye(math.prod(shape))
    moments = np.zeros(math.prod(shape))
    for rows in np.array_split(np.arange(len(gains)), len(gains) // (8 * MINIBATCH) + 1):
        qualities = np.pad(choices.draft[rows, : shape[1] - 1].astype(np.float32), ((0, 0), (0, 1)), constant_values=1)
        terms = (choices.position[rows, : shape[0], None].astype(np.float32) * qualities[:, None]).reshape(
            len(rows), -1
        )
        gram = gram + terms.T @ terms
        moments = moments + gains[rows] @ terms
    return np.linalg.solve(gram, moments).reshape(shape)[:, :-1]
