"""A study of one drawing: a person chooses what to uncover and when to stop, and agents play beside them."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.run_folders import write_json
from pixo_ai.drawings.source import Source, generated_kind
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.play.studies.participants import Participant
from pixo_ai.play.studies.reveal_files import REVEAL_SUFFIX, agents_file, read_moves, saved_agents
from pixo_ai.play.studies.study import Study, StudyPlan
from pixo_ai.play.table.materials import GENERATED_NOTICE
from pixo_ai.play.vocabulary import Vocabulary
from pixo_ai.play.web.refusals import RefusedError
from pixo_ai.tasks.board.tournament.matches import deal_seeds
from pixo_ai.tasks.reveal.agents.fits import shipped_file
from pixo_ai.tasks.reveal.agents.loading import POLICY, PRETRAINED
from pixo_ai.tasks.reveal.agents.orders import share_of
from pixo_ai.tasks.reveal.evaluation import introduce_solo, players_of
from pixo_ai.tasks.reveal.playing import Deal, play_drawings
from pixo_ai.tasks.reveal.rules import REVEAL, RevealRules, RevealSenses
from pixo_ai.tasks.reveal.setup import RevealConditions
from pixo_ai.tasks.reveal.viewers import BEST_WORD

SIDE, POINTS = 384, 100  # of a picture; for a right guess, as a person is told it
USUAL_AGENTS = ("fixed", "stopping", "adaptive", "oracle")


class SoloMaterials:
    """The drawings of `play_test` under a pattern, and the agents that people are scored beside."""

    def __init__(self, source: Source, rules: RevealRules, eyes: Any = None, agents: Sequence[str] = ()) -> None:
        if len(rules.costs) > 1:
            raise PixoError("a study has one cost. Run one for each.")
        drawings_of(source, "a study")
        self.source, self.split, self.rules = source, "play_test", rules
        self.conditions = RevealConditions(rules, RevealSenses(eyes), source, self.split)
        self.setup = self.conditions.setup_for({})
        self.deck, kind = self.setup.viewer, generated_kind(self.setup.viewer.ids)
        self.notice = kind and GENERATED_NOTICE.format(kind)
        self.vocabulary = Vocabulary(self.deck.words)
        has_policy = eyes is None and shipped_file(rules.pattern.name, POLICY).exists()
        self.players = players_of([*USUAL_AGENTS, *[PRETRAINED] * has_policy, *agents], self.conditions)
        for caveat in introduce_solo(self.players, self.conditions).caveats:
            notify(caveat)


class SoloStudy(Study):
    """Everybody gets the same drawings, on the same terms."""

    materials: Any

    def __init__(self, materials: SoloMaterials, plan: StudyPlan, out: Path) -> None:
        super().__init__(materials, plan, out)
        # Answers that were given before an agent joined do not name it, so the report finds it here.
        earlier = saved_agents(self.folder, self.design) or [{}] * plan.trials
        trials = [before | now for before, now in zip(earlier, self.agents, strict=True)]
        write_json(agents_file(self.folder, self.design), {"format": 1, "trials": trials})

    def _terms(self) -> dict[str, Any]:
        rules = self.materials.rules
        regions = {"pattern": rules.pattern.name, "regions": rules.pattern.hash}
        return {"task": REVEAL, **regions, "cost": rules.costs[0], "budget": rules.budget}

    def _arrange(self, rng: np.random.Generator) -> dict[str, Any]:
        """Let the agents play. They are no part of the design, so more may join a study that has begun."""
        deal = Deal(np.array(self.drawings), deal_seeds(self.plan.seed, len(self.drawings)))
        self.agents: list[dict[str, Any]] = [{} for _ in self.drawings]
        for player in self.materials.players:
            played = play_drawings(player, self.materials.conditions.setup_for(player.needs), deal)
            for trial, is_right, opened in zip(self.agents, played.is_right, played.opened, strict=True):
                trial[player.name] = {"correct": bool(is_right), "opened": opened, "privileged": player.privileged}
        return {}

    def lobby(self) -> dict[str, Any]:
        pattern = self.materials.rules.pattern
        regions = None if pattern.is_ordered else pattern.labels.tolist()
        texts = {"instructions": self.plan.instructions or self._instructions(), "terms": self._points()}
        return super().lobby() | {"regions": regions, **texts}

    def _instructions(self) -> str:
        how = "Each drawing is covered. Click a part to uncover it."
        if self.materials.rules.pattern.is_ordered:
            how = "Each drawing appears a little at a time, in the order in which it was drawn. Press More to see more."
        return f"{how} Guess from the list of words. You will not be told the answers, but you will get your score."

    def _points(self) -> str:
        """What everybody must know to play as the agents do, so it is shown beside any instructions."""
        rules = self.materials.rules
        when = "whenever you like" if rules.budget is None else f"once you have uncovered {rules.budget}"
        price = f" Seeing a whole drawing costs {POINTS * rules.costs[0]:g} points, and a part costs its share of that."
        earned = f"You have one guess for each drawing, {when}, and a right one earns {POINTS} points."
        return earned + price * bool(rules.costs[0])

    def picture(self, trial: int, view: int) -> str:
        """It holds no ink of a closed region."""
        sheet = self.materials.setup.covered(np.array([self.drawings[trial]]), np.array([view]), SIDE)[0]
        Image.fromarray(sheet).save(content := io.BytesIO(), "PNG")
        return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()


class SoloParticipant(Participant):
    """Each move is a line of their file, so that not even a restart covers a region again."""

    study: Any
    suffix, read = REVEAL_SUFFIX, staticmethod(read_moves)

    def _standing(self, moves: list[dict[str, Any]]) -> tuple[int, list[int]]:
        """The trial that is due, and the regions that are open in it."""
        trial = sum("region" not in move for move in moves)
        return trial, [move["region"] for move in moves if move["trial"] == trial]

    @property
    def is_over(self) -> bool:
        return self._standing(self.answers)[0] >= self.study.plan.trials

    def view(self) -> dict[str, Any]:
        with self.lock:
            moves = self.answers
        (trial, regions), study, rules = self._standing(moves), self.study, self.study.materials.rules
        view = {"version": len(moves), "trial": trial, "trials": study.plan.trials, "over": trial >= study.plan.trials}
        if view["over"]:
            return view | {"completion_code": self.completion_code, "scores": self._scores(moves)}
        return view | {
            "picture": study.picture(trial, _view_of(regions)),
            "open": regions,
            "allowed": self._allowed(regions),
            "may_guess": rules.budget in (None, len(regions)),
            "left": None if rules.budget is None else rules.budget - len(regions),
            "spent": round(POINTS * rules.costs[0] * rules.pattern.shares[regions].sum(), 1),
        }

    def _scores(self, moves: list[dict[str, Any]]) -> list[tuple[str, float]]:
        """Mean points a drawing, of this person and of each honest agent."""
        cost, agents = self.study.labels["cost"], self.study.agents
        played = [("You", [move for move in moves if "region" not in move])]
        played += [
            (name, [trial[name] for trial in agents]) for name, one in agents[0].items() if not one["privileged"]
        ]
        return [
            (name, round(POINTS * float(np.mean([one["correct"] - cost * one["opened"] for one in own])), 1))
            for name, own in played
        ]

    def _allowed(self, regions: list[int]) -> list[int]:
        rules = self.study.materials.rules
        closed = [region for region in range(rules.pattern.regions) if region not in regions]
        return [] if len(regions) == rules.budget else closed[:1] if rules.pattern.is_ordered else closed

    def _line_for(self, version: int, typed: str | None, region: int | None) -> dict[str, Any]:
        (trial, regions), study = self._standing(self.answers), self.study
        rules, viewer, drawing = study.materials.rules, study.materials.deck, study.drawings[trial]
        line = {"format": 1, **study.labels, "trial": trial, "drawing": viewer.ids[drawing], "seconds": self._seconds()}
        if region is not None:
            if region not in self._allowed(regions):
                raise RefusedError("That part cannot be uncovered now.")
            return line | {"region": region}
        if rules.budget not in (None, len(regions)):
            raise RefusedError(f"Uncover {rules.budget - len(regions)} more before you guess.")
        view, word, guess = np.array([_view_of(regions)]), viewer.words[viewer.word[drawing]], self._guess_of(typed)
        eyes_guess = viewer.words[int(viewer.summaries(np.array([drawing]), view)[0, BEST_WORD])]
        line |= {"word": word, "open": regions, "opened": float(share_of(rules.pattern, view)[0])}
        line |= {"typed": typed and typed.encode(errors="replace").decode(), "guess": guess, "correct": guess == word}
        return line | {"eyes_guess": eyes_guess, "eyes_correct": eyes_guess == word, "agents": study.agents[trial]}


def _view_of(regions: list[int]) -> int:
    return sum(1 << region for region in regions)
