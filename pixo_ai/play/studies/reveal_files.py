"""Read the files of a study of one drawing, and sort them into the studies that may be pooled."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.errors import PixoError
from pixo_ai.core.run_folders import read_json
from pixo_ai.core.text import parse_json, read_text
from pixo_ai.play.studies.files import Sheet, each_once, enrolment_of, names_for
from pixo_ai.tasks.board.tournament.results import Row

REVEAL_SUFFIX = ".reveal.jsonl"
POOLED_BY = ("study", "eyes", "vocabulary", "data", "pattern", "regions", "cost", "budget")
MOVE_KEYS = {"trial": int, "drawing": str, "pattern": str, "cost": float}
PLAYED_KEYS = {"correct": bool, "opened": float}
GUESS_KEYS = {"word": str, "open": list, "eyes_correct": bool, "agents": dict, **PLAYED_KEYS}


def _holds(line: object, keys: Mapping[str, type]) -> bool:
    """A tool that rewrites JSON may drop a float's `.0`."""
    kinds = {key: (int, float) if kind is float else (kind,) for key, kind in keys.items()}
    return isinstance(line, dict) and all(type(line.get(key)) in kinds[key] for key in keys)


def _is_a_move(line: Row) -> bool:
    if not _holds(line, MOVE_KEYS) or not line["cost"] >= 0:
        return False
    if "region" in line:
        return _holds(line, {"region": int})
    return _holds(line, GUESS_KEYS) and _were_played([line, *line["agents"].values()])


def _were_played(played: Iterable[Row]) -> bool:
    return all(_holds(one, PLAYED_KEYS) and 0 <= one["opened"] <= 1 + 1e-9 for one in played)


def read_moves(path: Path) -> list[Row]:
    """A line for each region that was uncovered, and one for each guess."""
    moves = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            moves.append(parse_json(line))
        except (json.JSONDecodeError, PixoError):
            moves.append({})
        if not _is_a_move(moves[-1]):
            raise PixoError(f"{path}, line {number}: this is no move of a study. Mend or remove it.")
    return moves


class SoloSheet(Sheet):
    """Its `answers` are the guesses."""

    @property
    def terms(self) -> Row:
        source = self.answers[0] if self.answers else self.enrolment["design"]
        return {key: source.get(key) for key in POOLED_BY}

    @property
    def has_finished(self) -> bool | None:
        trials = self.labels["trials"]
        return len(self.answers) >= trials if isinstance(trials, int) else None


def agents_file(folder: Path, design: Row) -> Path:
    return folder / "agents" / f"{fingerprint(design)}.json"


def saved_agents(folder: Path, design: Row) -> list[Row]:
    """For each trial of a design, how each agent did that has ever joined it."""
    path = agents_file(folder, design)
    if not path.exists():
        return []
    trials: Any = read_json(path).get("trials")
    is_whole = isinstance(trials, list) and len(trials) == design.get("trials")
    if not is_whole or not all(isinstance(trial, dict) and _were_played(trial.values()) for trial in trials):
        raise PixoError(f"{path} is damaged. Remove it, and start the study's server once with all its agents.")
    return list(trials)


def _guesses(moves: Sequence[Row]) -> list[Row]:
    """Each has the `seconds` of its whole drawing, or None if a restart fell into them."""
    guesses = []
    for guess in (move for move in moves if "region" not in move):
        seconds: list[Any] = [move.get("seconds") for move in moves if move["trial"] == guess["trial"]]
        is_timed = all(isinstance(one, int | float) for one in seconds)
        guesses.append(guess | {"seconds": round(sum(seconds), 2) if is_timed else None})
    return guesses


def solo_studies_in(paths: Sequence[Path]) -> dict[str, list[SoloSheet]]:
    """The participants of each study, under a short name."""
    sheets = []
    agents: dict[str, dict[int, Row]] = defaultdict(lambda: defaultdict(dict))  # by design and trial
    for path in paths:
        name, guesses = path.name.removesuffix(REVEAL_SUFFIX), _guesses(read_moves(path))
        sheet = SoloSheet(name, guesses, enrolment_of(path, name))
        if any(guess.get(key) != guesses[0].get(key) for guess in guesses for key in POOLED_BY):
            raise PixoError(f"{path} holds answers from several studies. Give each participant a file of their own.")
        if isinstance(design := sheet.enrolment.get("design"), dict):
            for trial, played in enumerate(saved_agents(path.absolute().parent.parent, design)):
                agents[fingerprint(design)][trial] |= played
        sheets += [sheet] if guesses or isinstance(design, dict) else []
    alike = defaultdict(list)
    for sheet in each_once(sheets):
        saved = agents[fingerprint(sheet.enrolment.get("design"))]
        for guess in sheet.answers:
            guess["agents"] |= {name: one for name, one in saved[guess["trial"]].items() if name not in guess["agents"]}
        alike[json.dumps(sheet.terms)].append(sheet)
    groups = list(alike.values())
    return dict(zip(names_for(groups), groups, strict=True))
