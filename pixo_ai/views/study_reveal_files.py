"""Read the files of a study of one drawing, and sort them into the studies that may be pooled."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pixo_ai.arena.results import Row
from pixo_ai.core.errors import PixoError
from pixo_ai.store.text import parse_json, read_text
from pixo_ai.views.study_files import Sheet, enrolment_of, names_for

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
    played = [line, *line["agents"].values()] if _holds(line, GUESS_KEYS) else [{}]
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


def solo_studies_in(paths: Sequence[Path]) -> dict[str, list[SoloSheet]]:
    """The participants of each study, under a short name. A file that was copied to two places counts once."""
    alike: dict[str, dict[str, SoloSheet]] = defaultdict(dict)
    for path in paths:
        name, guesses = path.name.removesuffix(REVEAL_SUFFIX), [one for one in read_moves(path) if "region" not in one]
        sheet = SoloSheet(name, guesses, enrolment_of(path, name))
        if any(guess.get(key) != guesses[0].get(key) for guess in guesses for key in POOLED_BY):
            raise PixoError(f"{path} holds answers from several studies. Give each participant a file of their own.")
        if guesses or isinstance(sheet.enrolment.get("design"), dict):
            alike[json.dumps(sheet.terms)].setdefault(json.dumps([name, guesses]), sheet)
    groups = [list(sheets.values()) for sheets in alike.values()]
    return dict(zip(names_for(groups), groups, strict=True))
