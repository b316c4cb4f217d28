"""A study of one drawing: a person chooses what to uncover and when to stop, and agents play beside them."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.run_folders import read_json, write_json
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.harness.entrants import entrants_of
from pixo_ai.harness.evaluator import Schedule
from pixo_ai.harness.results import Row
from pixo_ai.harness.seeds import deal_seeds
from pixo_ai.play.defaults import Begun, eyes_as_begun, source_as_begun
from pixo_ai.play.materials import Choices, Materials
from pixo_ai.play.studies.files import Guess, MoveFormat
from pixo_ai.play.studies.study import Place, Study, StudyPlan
from pixo_ai.play.web.refusals import RefusedError
from pixo_ai.tasks.reveal.agents.loading import PRETRAINED, RevealRoster, shipped_policies
from pixo_ai.tasks.reveal.agents.orders import share_of
from pixo_ai.tasks.reveal.evaluation import RevealEvaluation
from pixo_ai.tasks.reveal.playing import Deal, play_drawings
from pixo_ai.tasks.reveal.rules import RevealRules, RevealSenses
from pixo_ai.tasks.reveal.setup import RevealConditions
from pixo_ai.tasks.reveal.task import Reveal
from pixo_ai.tasks.reveal.viewers import BEST_WORD

SIDE = 384  # of a picture, in pixels
POINTS = 100  # for a right guess, as a person is told it
USUAL_AGENTS = ("fixed", "stopping", "adaptive", "oracle")


class Played(BaseModel):
    """How a person or an agent did on one drawing."""

    correct: bool
    opened: float = Field(ge=0, le=1 + 1e-9)


class RevealGuess(Guess, Played):
    trial: int
    pattern: str
    cost: float = Field(ge=0, allow_inf_nan=False)
    open: list[int]
    agents: dict[str, Played]


AGENTS_TRIALS = TypeAdapter(list[dict[str, Played]])


class RevealMaterials(Materials):
    """The drawings of `play_test` under a pattern, and the agents that people are scored beside."""

    task = "reveal"

    def __init__(self, source: Source, rules: RevealRules, eyes: Any = None, agents: Sequence[str] = ()) -> None:
        if len(rules.costs) > 1:
            raise PixoError("a study has one cost. Run one for each.")
        drawings_of(source, "a study")
        self.rules = rules
        self.cost = rules.costs[0]
        self.conditions = RevealConditions(rules, RevealSenses(eyes), source, "play_test")
        self.setup = self.conditions.setup_for({})
        super().__init__(source, "play_test", self.setup.viewer, eyes)
        built_in = list(USUAL_AGENTS)
        if eyes is None and shipped_policies(rules.pattern):
            built_in.append(PRETRAINED)
        entrants = entrants_of([*built_in, *agents], RevealRoster(rules.pattern).load)
        evaluation = RevealEvaluation(Reveal.at(self.conditions), entrants, Schedule())
        self.players = evaluation.players
        for caveat in evaluation.introduction.caveats:
            notify(caveat)

    @classmethod
    def of(cls, choices: Choices, begun: Begun | None) -> Self:
        source = source_as_begun(choices.source, begun)
        return cls(source, RevealRules.of(**choices.terms), eyes_as_begun(choices.eyes, begun), choices.agents)

    def let_agents_play(self, drawings: Sequence[int], seed: int) -> list[Row]:
        """For each drawing, how each agent did."""
        deal = Deal(np.array(drawings), deal_seeds(seed, len(drawings)))
        trials: list[Row] = [{} for _ in drawings]
        for player in self.players:
            played = play_drawings(player, self.conditions.setup_of(player), deal)
            for trial, is_right, opened in zip(trials, played.is_right, played.opened, strict=True):
                trial[player.name] = {"correct": bool(is_right), "opened": opened, "privileged": player.privileged}
        return trials


class RevealStudy(Study[RevealMaterials]):
    format = MoveFormat(".reveal.jsonl", RevealGuess, terms=("pattern", "regions", "cost", "budget"))

    def __init__(self, materials: RevealMaterials, plan: StudyPlan, out: Path) -> None:
        self.rules = materials.rules
        super().__init__(materials, plan, out)
        # Answers that were given before an agent joined do not name it, so the report finds it here.
        earlier = saved_agents(self.folder, self.design) or self.agents
        trials = [before | now for before, now in zip(earlier, self.agents, strict=True)]
        write_json(agents_file(self.folder, self.design), {"format": 1, "trials": trials})

    def terms(self) -> Row:
        return {
            "task": self.materials.task,
            "pattern": self.rules.pattern.name,
            "regions": self.rules.pattern.hash,
            "cost": self.materials.cost,
            "budget": self.rules.budget,
        }

    def arrange(self, rng: np.random.Generator) -> Row:
        """The agents are no part of the design, so more may join a study that has begun."""
        self.agents = self.materials.let_agents_play(self.drawings, self.plan.seed)
        return {}

    def view(self, place: Place) -> Row:
        budget = self.rules.budget
        left = None if budget is None else budget - len(place.regions)
        return {
            "picture": _as_address(self.materials.setup.covered(*self._batch_of(place), SIDE)[0]),
            "open": place.regions,
            "allowed": self.allowed(place),
            "may_guess": not left,
            "left": left,
            "spent": round(POINTS * self.materials.cost * self.rules.pattern.shares[place.regions].sum(), 1),
        }

    def allowed(self, place: Place) -> list[int]:
        if len(place.regions) == self.rules.budget:
            return []
        closed = [region for region in range(self.rules.pattern.regions) if region not in place.regions]
        return closed[:1] if self.rules.pattern.is_ordered else closed

    def guessed_at(self, place: Place) -> tuple[int, Row]:
        if self.rules.budget not in (None, len(place.regions)):
            raise RefusedError(f"Uncover {self.rules.budget - len(place.regions)} more before you guess.")
        drawings, views = self._batch_of(place)
        eyes_word = int(self.materials.deck.summaries(drawings, views)[0, BEST_WORD])
        opened = float(share_of(self.rules.pattern, views)[0])
        return eyes_word, {"open": place.regions, "opened": opened, "agents": self.agents[place.trial]}

    def ending(self, guesses: Sequence[Row]) -> Row:
        """Mean points a drawing, of this person and of each honest agent."""
        scores = [("You", self._mean_points(guesses))]
        for name, first in self.agents[0].items():
            if not first["privileged"]:
                scores.append((name, self._mean_points([trial[name] for trial in self.agents])))
        return {"scores": scores}

    def lobby(self) -> Row:
        pattern = self.rules.pattern
        return super().lobby() | {
            "regions": None if pattern.labels is None else pattern.labels.tolist(),
            "instructions": self.plan.instructions or self._instructions(),
            "terms": self._price_list(),
        }

    def _batch_of(self, place: Place) -> tuple[np.ndarray, np.ndarray]:
        """The drawing and its view, each as a batch of one."""
        view = sum(1 << region for region in place.regions)
        return np.array([self.drawings[place.trial]]), np.array([view])

    def _mean_points(self, played: Sequence[Row]) -> float:
        returns = [one["correct"] - self.materials.cost * one["opened"] for one in played]
        return round(POINTS * float(np.mean(returns)), 1)

    def _instructions(self) -> str:
        how = "Each drawing is covered. Click a part to uncover it."
        if self.rules.pattern.is_ordered:
            how = "Each drawing appears a little at a time, in the order in which it was drawn. Press More to see more."
        return f"{how} Guess from the list of words. You will not be told the answers, but you will get your score."

    def _price_list(self) -> str:
        """What everybody must know to play as the agents do, so it is shown beside any instructions."""
        when = "whenever you like" if self.rules.budget is None else f"once you have uncovered {self.rules.budget}"
        text = f"You have one guess for each drawing, {when}, and a right one earns {POINTS} points."
        if price := POINTS * self.materials.cost:
            text += f" Seeing a whole drawing costs {price:g} points, and a part costs its share of that."
        return text


def agents_file(folder: Path, design: Row) -> Path:
    return folder / "agents" / f"{fingerprint(design)}.json"


def saved_agents(folder: Path, design: Row) -> list[Row]:
    """For each trial of a design, how each agent did that has ever joined it in this folder."""
    path = agents_file(folder, design)
    if not path.exists():
        return []
    trials: Any = read_json(path).get("trials")
    try:
        is_whole = len(AGENTS_TRIALS.validate_python(trials, strict=True)) == design.get("trials")
    except ValidationError:
        is_whole = False
    if not is_whole:
        raise PixoError(f"{path} is damaged. Remove it, and start the study's server once with all its agents.")
    return trials


def _as_address(sheet: np.ndarray) -> str:
    content = io.BytesIO()
    Image.fromarray(sheet).save(content, "PNG")
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()
