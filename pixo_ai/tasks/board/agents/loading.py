"""The board game's agents, by their names, and the seats that they need."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import check_choice
from pixo_ai.core.models import VERSION_MARK, shipped_parts, using_versions
from pixo_ai.harness.function_agents import ModelAgent
from pixo_ai.harness.players import Player
from pixo_ai.learning.roster import Roster
from pixo_ai.tasks.board.agents.drafting.drafter import Drafter, is_drafter_file
from pixo_ai.tasks.board.agents.protocol import BOARD
from pixo_ai.tasks.board.agents.scripted import baselines
from pixo_ai.tasks.board.agents.scripted.search import Search
from pixo_ai.tasks.board.game.rules import BOXES
from pixo_ai.tasks.board.table.layout import Layout
from pixo_ai.tasks.board.table.setup import SENSES

BASELINES: dict[str, Any] = {
    "random": baselines.Random,
    "greedy": baselines.Greedy,
    "threshold": baselines.Threshold,
    "information": baselines.Information,
    "tactician": baselines.Tactician,
    "search": Search,
    "oracle": baselines.Oracle,
}
POLICIES = shipped_parts("policy")
AGENTS = BASELINES | {name: part for name, part in POLICIES.items() if VERSION_MARK not in name}


class BoardRoster(Roster):
    seat_settings = SENSES

    def __init__(self, task: str, built_in: Mapping[str, Any], version: int = 0) -> None:
        super().__init__(task, {**built_in, **POLICIES}, version)

    def open(self, path: Path) -> Any:
        return Drafter.load(path, self._mover) if is_drafter_file(path) else super().open(path)

    def _mover(self, name: str) -> Any:
        """A file may name only a built-in agent, so that opening it runs nobody's code."""
        movers = [*BASELINES, *(policy for policy in POLICIES if not policy.startswith("drafter"))]
        with using_versions({}):  # a file that names no version was made with the first
            return self.load(check_choice("mover of a drafter", name, movers)).agent

    def policy_class(self) -> Any:
        from pixo_ai.tasks.board.agents.learned.policy import BoardPolicy  # it needs torch

        return BoardPolicy

    def fixed_needs(self, player: Player) -> Mapping[str, Any]:
        return _seat_of(player.agent) if isinstance(player.agent, ModelAgent) else super().fixed_needs(player)


def _seat_of(model: ModelAgent) -> dict[str, Any]:
    """The seat that has the spaces of another library's model, if there is one."""
    layout = Layout.of(model.size, model.actions)
    if (layout.size, layout.actions) != (model.size, model.actions):
        return {}
    return {
        "guess": "words" if layout.words else "assisted",
        "observe": "pixels_with_own" if model.sheet_count > BOXES else "pixels" if model.sheet_count else "beliefs",
        "others_eyes": "known" if layout.knows_eyes else "unknown",
        "drafts": max(layout.drafts, 1),
        **model.sheet_needs,
    }


load_player = BoardRoster(BOARD, AGENTS).load
