"""From a game's record to a page that steps through it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.reader import source_at
from pixo_ai.drawings.source import DOODLE_ID, DOODLES, GENERATED, GENERATED_ID, Source
from pixo_ai.hands.generated import source_name_of
from pixo_ai.runs.config import read_config
from pixo_ai.tasks.board.game.checking import check_record, read_record
from pixo_ai.tasks.board.views.replay import Replay, keys_of
from pixo_ai.tasks.reveal.records import checked_episode, is_episode
from pixo_ai.tasks.reveal.replay import RevealReplay


def load_replay(path: Path, data: Sequence[str] = (), eyes: Any = None, seat: int = 0) -> Replay | RevealReplay:
    """Check a record against the rules, and find its drawings.

    Args:
        path: The record.
        data: Where to look for the drawings first.
        eyes: Those that the game was played with, unless they are embedded.
        seat: Whose beliefs are shown first.
    """
    record = read_record(path)
    given = list(map(source_at, data))
    if is_episode(record.lines):
        episode = checked_episode(path, record.numbers, record.lines)
        return RevealReplay(episode, [*given, *sources_near(path, [episode.start.drawing])])
    check_record(record)
    return Replay(record, [*given, *sources_near(path, [key_id for _, key_id in keys_of(record)])], eyes, seat)


def sources_near(path: Path, ids: Sequence[str]) -> list[Source]:
    """Where a record's drawings are likely to be: beside a browser game, in its run's data, or among ours."""
    home = path.absolute().parent.parent
    sources = []
    if (drawn := home / "drawings" / f"{path.stem}.ndjson").is_file():
        sources.append(source_at(drawn))
    if any(key_id.startswith(DOODLE_ID) for key_id in ids):
        sources.append(Source(DOODLES))
    per_word = None
    paths = []
    with suppress(PixoError, KeyError, TypeError):
        data = read_config(home)["data"]
        paths.append(data["path"])
        per_word = data["per_word"] if Source(data["name"]).kind == GENERATED else None
        if data["name"] == "quickdraw":
            from pixo_ai.drawings.fetch import fetched_folder

            paths.append(str(fetched_folder()))
    if any(key_id.startswith(GENERATED_ID) for key_id in ids):
        sources.append(Source(source_name_of(ids), per_word=per_word))
    return sources + [source_at(one) for one in paths if isinstance(one, str) and Path(one).exists()]
