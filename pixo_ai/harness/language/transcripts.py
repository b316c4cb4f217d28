"""What agents said at their decisions: kept during play, counted for the results, and stored beside the records."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.run_folders import read_json, write_json

Row = dict[str, Any]
TEXT, PICTURE = "text", "picture"
PICTURE_ADDRESS = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
COUNTS = ("calls", "input_tokens", "output_tokens", "unreadable", "illegal", "replaced")
SUFFIX = ".transcripts.json"


@dataclass
class Transcript:
    """What was said at one decision. Give it to `decisions.keep`, and it is counted, saved and shown in the replay.

    Args:
        messages: As OpenAI's protocol has them, with the replies. Pictures are kept if they are `data:` URLs.
        model: Who answered.
        calls: How many answers it took, cached ones included.
        input_tokens: Of all those calls.
        output_tokens: Of all their replies.
        unreadable: How many of the answers could not be read.
        illegal: How many named a move that was not legal.
        replaced: Whether the action was chosen for the model, since none of its answers would do.
    """

    messages: list[dict[str, Any]] = field(default_factory=list)
    model: str = ""
    calls: int = 1
    input_tokens: int = 0
    output_tokens: int = 0
    unreadable: int = 0
    illegal: int = 0
    replaced: bool = False


class Part(NamedTuple):
    """A text or a picture of a message."""

    role: str
    kind: str
    content: str


@dataclass
class Said:
    """A transcript, and where it belongs. `line` is that of the game's record to which the decision led."""

    speaker: str
    game: int
    seat: int
    turn: int
    line: int
    model: str
    counts: dict[str, int]
    reply: str  # the last one
    parts: list[Part]  # none, unless the game is recorded
    place: int = 0  # of its terms, where a piece plays its games under several


def _printable(text: Any) -> str:
    """Interned, since the rules and most pictures come again at every decision."""
    return sys.intern(UNPRINTABLE.sub("\ufffd", str(text)))


def _parts_of(message: Mapping[str, Any]) -> Iterator[Part]:
    role = _printable(message["role"])
    content = message["content"]
    parts: list[dict[str, Any]] = content if isinstance(content, list) else [{"text": content or ""}]
    for part in parts:
        address = part.get("image_url", {}).get("url", "")
        if PICTURE_ADDRESS.fullmatch(address):
            yield Part(role, PICTURE, sys.intern(address))
        else:
            yield Part(role, TEXT, _printable(part.get("text", f"[{part.get('type')}]")))


class Logbook:
    """What is said in one batch of games.

    Args:
        first: The number of the batch's first game in its comparison.
        recorded: Games with lower numbers keep their messages. Of the others, only the counts and the reply are kept.
    """

    def __init__(self, first: int = 0, recorded: int = 0) -> None:
        self.first = first
        self.recorded = recorded
        self.said: list[Said] = []

    def add(self, speaker: str, transcript: Transcript, row: int, seat: int, turn: int, line: int) -> None:
        try:
            parts = [part for message in transcript.messages for part in _parts_of(message)]
            counts = {name: check_integer(name, int(getattr(transcript, name)), 0) for name in COUNTS}
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise PixoError(
                f"the agent {speaker} kept a transcript that cannot be read ({error!r}). Give a pixo_ai.Transcript, "
                'whose messages each have a "role" and a "content".'
            ) from None
        game = self.first + int(row)
        replies = [part.content for part in parts if part.role == "assistant" and part.kind == TEXT]
        said = Said(
            speaker=speaker,
            game=game,
            seat=int(seat),
            turn=int(turn),
            line=int(line),
            model=_printable(transcript.model),
            counts=counts,
            reply=replies[-1] if replies else "",
            parts=parts if game < self.recorded else [],
        )
        self.said.append(said)


def packed(said: Iterable[Said]) -> Row:
    """For JSON. Each text and picture stands once under `parts`, and a decision lists the numbers of its own."""
    numbers: dict[Part, int] = {}
    decisions = [vars(one) | {"parts": [numbers.setdefault(part, len(numbers)) for part in one.parts]} for one in said]
    return {"decisions": decisions, "parts": [part._asdict() for part in numbers]}


def unpacked(stored: Row) -> list[Said]:
    parts = [Part(**part) for part in stored["parts"]]
    return [Said(**one | {"parts": [parts[number] for number in one["parts"]]}) for one in stored["decisions"]]


def file_beside(record: Path) -> Path:
    return record.with_name(record.name.removesuffix(".gz").removesuffix(".jsonl") + SUFFIX)


def read_transcripts(record: Path) -> dict[int, list[Said]]:
    """Those that lie beside a record, if any do, by its lines."""
    path = file_beside(record)
    by_line = defaultdict(list)
    stored = read_json(path) if path.is_file() else packed([])
    try:
        for said in unpacked(stored):
            said.counts = {name: int(said.counts[name]) for name in COUNTS}
            if any(part.kind == PICTURE and not PICTURE_ADDRESS.fullmatch(part.content) for part in said.parts):
                raise ValueError(PICTURE)
            by_line[int(said.line)].append(said)
    except (KeyError, IndexError, TypeError, ValueError, OverflowError):
        raise PixoError(f"{path} was edited or damaged. Copy it again, or move it away to do without.") from None
    return dict(by_line)


class Talk(NamedTuple):
    """All that was said in a match, or by one agent at one cost.

    Args:
        about: The columns that tell it from the others of its comparison.
        said: In any order.
        records: The names of the files of its first games' records.
    """

    about: Row
    said: Sequence[Said]
    records: Sequence[str] = ()

    def totals(self) -> Iterator[Row]:
        """The rows of the table "calls"."""
        for speaker in dict.fromkeys(one.speaker for one in self.said):
            own = [one for one in self.said if one.speaker == speaker]
            row = {"speaker": speaker, **self.about}
            row["model"] = ", ".join(sorted({one.model for one in own} - {""}))
            row["decisions"] = len(own)
            yield row | {name: sum(one.counts[name] for one in own) for name in COUNTS}

    def rows(self) -> Iterator[Row]:
        """The rows of the table "transcripts"."""
        for one in sorted(self.said, key=lambda one: one.game):
            row = {"speaker": one.speaker, **self.about, "game": one.game, "seat": one.seat, "turn": one.turn}
            row["record"] = self.records[one.game] if one.game < len(self.records) else ""
            yield row | {"line": one.line, **one.counts, "reply": one.reply}

    def write(self, folder: Path) -> None:
        """A file beside each record in whose game something was said."""
        by_game = defaultdict(list)
        for one in self.said:
            by_game[one.game].append(one)
        for game, name in enumerate(self.records):
            if game in by_game:
                write_json(file_beside(folder / name), packed(by_game[game]))


def replaced_caveats(totals: Sequence[Row]) -> list[str]:
    """One for each speaker whose figures are not wholly its own."""
    caveats = []
    for speaker in dict.fromkeys(row["speaker"] for row in totals if row["replaced"]):
        own = [row for row in totals if row["speaker"] == speaker]
        replaced = sum(row["replaced"] for row in own)
        decisions = sum(row["decisions"] for row in own)
        caveats.append(
            f"{speaker} gave no usable answer in {replaced:,} of {decisions:,} decisions ({replaced / decisions:.1%}), "
            "so a pass or a random legal move was played for it. Its figures include those moves."
        )
    return caveats
