"""Read a game record, and play it again on the engine to find the first line that breaks a rule."""

import gzip
import json
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np

from pixo_ai.core.errors import PixoError, suggestion
from pixo_ai.core.text import as_text, parse_json
from pixo_ai.drawings.doors import DOORS, LETTERS
from pixo_ai.tasks.board.game.actions import FREE_DOOR, Action, legal_choices
from pixo_ai.tasks.board.game.record import FORMAT, KEYS, LIMITS, MAX_LINES, MAX_SIZE, Line, lines_of
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, DIE, FACES, KEPT_WORDS, MAX_WORDS, NUMBERS, SEATS, Rules
from pixo_ai.tasks.board.game.scripted import ScriptedGame
from pixo_ai.tasks.board.game.state import Game, Phase, Slot

EVENT_KEYS = {event.name.lower(): keys for event, keys in KEYS.items()}
TYPES = {"open": bool, "correct": bool, **dict.fromkeys(("word", "drawing", "road_door", "source", "face"), str)}
DUE = {
    Phase.FILL: ("fill",),
    Phase.ROLL: ("roll",),
    Phase.DOOR: ("door",),
    Phase.PUSH: ("push",),
    Phase.GUESS: ("guess", "pass"),
    Phase.ROUND: ("guess", "pass"),
}


class Record(NamedTuple):
    path: Path
    numbers: list[int]  # of the lines, in the file
    lines: list[Line]

    @property
    def is_finished(self) -> bool:
        return self.lines[-1]["event"] == "end"


def read_record(path: Path) -> Record:
    record, number, size = Record(path, [], []), 0, 0
    try:
        with ExitStack() as opened:
            stream: IO[bytes] = opened.enter_context(path.open("rb"))
            is_gzipped = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            text = as_text(cast(IO[bytes], opened.enter_context(gzip.open(stream))) if is_gzipped else stream)
            while line := text.readline(MAX_SIZE - size + 1):
                number, size = number + 1, size + len(line)
                if size > MAX_SIZE or number > MAX_LINES:
                    raise PixoError(f"a record is limited to {LIMITS}, unpacked. Is this one?")
                if content := line.strip("\ufeff\x1a \t\r\n"):
                    record.lines.append(parse_json(content))
                    record.numbers.append(number)
    except json.JSONDecodeError as error:
        raise PixoError(
            f"{path}, line {number}: this is not valid JSON ({error.msg}). A record has one event a line."
        ) from None
    except ValueError as error:
        raise PixoError(f"{path}, line {number}: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise PixoError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}. Give a game's .jsonl file."
        ) from None
    if not record.lines:
        raise PixoError(f"{path} is empty. Get records with `pixo compare records=1`.")
    return record


def rules_of(start: Any) -> Rules:
    if not isinstance(start, dict) or start.get("event") != "start":
        raise PixoError('a record begins with {"event": "start", ...}. Is this a game record?')
    if type(start.get("format")) is not int:
        raise PixoError(f'"format" must be the whole number {FORMAT}.')
    if start["format"] != FORMAT:
        raise PixoError(f"this version reads records of format {FORMAT}, not {start.get('format')!r}. Upgrade pixo-ai.")
    settings = start.get("rules")
    if not isinstance(settings, dict) or any(name not in settings for name in NUMBERS[1:]):
        raise PixoError(f'"rules" must be an object with {", ".join(NUMBERS[1:])}.')
    numbers = {name: settings[name] for name in NUMBERS[1:]}
    return Rules(start.get("players"), **numbers, door_choice=settings.get("door_choice", DIE))  # type: ignore[arg-type]


def check_form(line: Any) -> None:
    event = line.get("event") if isinstance(line, dict) else None
    if not isinstance(event, str):
        raise PixoError(f'a line needs an "event", which is one of: {", ".join(EVENT_KEYS)}.')
    if event not in EVENT_KEYS:
        raise PixoError(f"{event[:40]!r} is not an event that can stand here. {suggestion(event, EVENT_KEYS)}")
    for key in EVENT_KEYS[event]:
        kind = TYPES.get(key, int)
        if key not in line or (type(line[key]) is not kind and not (key == "winner" and line[key] is None)):
            what = {int: "a whole number", str: "text", bool: "true or false"}[kind]
            raise PixoError(f'a {event} needs "{key}", as {what}.')


class Checker:
    """The engine decides: each line is turned into an action, and must equal the event that the engine then makes."""

    def __init__(self, record: Record) -> None:
        self.record, self.words, self.ids = record, list[str](), list[str]()
        self.due: deque[Line] = deque()

    def states(self) -> Iterator[tuple[Line, Game]]:
        """Each line, with the game as it stands then. A guessed box stays in view until its points are paid."""
        for index, (number, line) in enumerate(zip(self.record.numbers, self.record.lines, strict=True)):
            try:
                yield line, self._take(line) if index else self._start(line)
            except PixoError as error:
                raise PixoError(f"{self.record.path}, line {number}: {error}") from None

    def _start(self, start: Any) -> Game:
        self.game = ScriptedGame(rules_of(start))
        self.state, players = self.game.games[0], self.game.rules.players
        self.game.deal([[(0, 0)] * CARD_WORDS] * players if players < SEATS else [])
        while self.state["phase"] == Phase.DROP:
            self.game.play(self.game.legal_actions()[-1])
        if self.state["phase"] == Phase.LOTS:
            self.game.draw_lots(*self._lots(players))
        self.stock = self._stock(start.get("stock"), players)
        self.shown = self.game.games.copy()[0]
        return self.shown

    def _lots(self, players: int) -> tuple[int, int]:
        """As the first fills have them, if they can be so; if not, those lines will be found wrong in their turn."""
        drawers = [line.get("drawer") if isinstance(line, dict) else None for line in self.record.lines[1 : 1 + BOXES]]
        second, first = (drawers[box] if box < len(drawers) else None for box in (2, 5))
        second = second if type(second) is int and 0 <= second < players else 0
        is_possible = type(first) is int and 0 <= first < players and (players == 5 or first != second)
        return cast(int, first) if is_possible else (second + 1) % players, second

    def _stock(self, stock: Any, players: int) -> list[list[tuple[str, str]]] | None:
        if stock is None:
            return None
        try:
            held = [[(entry["word"], entry["drawing"]) for entry in entries] for entries in stock]
        except (TypeError, KeyError):
            return None  # the record's form leaves this key's shape open, so another program's is let be
        size = {3: CARD_WORDS, SEATS: 0}.get(players, KEPT_WORDS)
        if [len(entries) for entries in held] != [size] * players:
            raise PixoError(f'"stock" must list {size} drawings for each of {players} seats. Mend it, or leave it out.')
        return held

    def _take(self, line: Any) -> Game:
        check_form(line)
        if not self.due and self.state["phase"] == Phase.TURN:
            self.game.begin_turn()
            self._collect()
        if not self.due:
            self.shown = self.game.games.copy()[0]
            self._play(line)
            self._collect()
        expected = self.due.popleft()
        if any(line.get(key) != value for key, value in expected.items()):
            raise PixoError(f"by the rules, this line must be {json.dumps(expected, ensure_ascii=False)}.")
        if line["event"] == "move":
            self.shown["progress"][line["seat"]] = line["to"]
        elif line["event"] == "guess":
            self.shown["box"] = line["box"]
        elif line["event"] == "end":
            self.shown["winner"], self.shown["phase"] = self.state["winner"], Phase.OVER
        elif line["event"] not in ("pass", "discard"):
            self.shown = self.game.games.copy()[0]
        return self.shown

    def _collect(self) -> None:
        if self.game.events:
            self.due.extend(lines_of(np.array(self.game.events), self.words, self.ids))
            self.game.events.clear()

    def _word(self, word: str) -> int:
        if word not in self.words:
            if len(self.words) == MAX_WORDS:
                raise PixoError(f"a game is limited to {MAX_WORDS} different words.")
            self.words.append(word)
        return self.words.index(word)

    def _play(self, line: Line) -> None:
        phase, seat, event = Phase(self.state["phase"]), int(self.state["seat"]), line["event"]
        if phase == Phase.OVER:
            raise PixoError("the game has ended, so no line may follow.")
        if event not in DUE[phase] or line.get("seat" if event != "fill" else "drawer") != seat:
            raise PixoError(f"a {' or a '.join(DUE[phase])} by seat {seat} is due here.")
        if event == "fill":
            self._fill(line, seat)
        elif event == "roll":
            if line["face"] not in tuple(FACES):
                raise PixoError(f"the die's faces are {', '.join(FACES)}.")
            self.game.roll(line["face"])
        elif event == "push":
            self._push(line, seat)
        elif event == "pass":
            self.game.play(Action.PASS)
        elif event == "door":
            self._door(line, seat)
        else:
            offset = self._box(line, seat, Action.GUESS, "on the board, another's, and in a round the round's")
            self.game.play(Action.GUESS + offset)
            self.game.play(Action.WORD + self._word(line["word"]))

    def _box(self, line: Line, seat: int, kind: Action, must_be: str) -> int:
        """The line's box, as the seat counts."""
        offset = (line["box"] - int(self.state["colour"][seat])) % BOXES
        if not 0 <= line["box"] < BOXES or not legal_choices(self.state) >> kind + offset & 1:
            raise PixoError(f"seat {seat} may not choose box {line['box']}: the box must be {must_be}.")
        return offset

    def _door(self, line: Line, seat: int) -> None:
        offset = self._box(line, seat, Action.DOOR, "on the board")
        if not self.game.rules.free_doors:
            self.game.play(Action.DOOR + offset)
        elif line.get("door") in tuple(LETTERS):
            self.game.play(FREE_DOOR + DOORS * offset + LETTERS.index(line["door"]))
        else:
            raise PixoError(f'with free doors, a door needs "door", which is one of {", ".join(LETTERS)}.')

    def _fill(self, line: Line, seat: int) -> None:
        if line["road_door"] not in tuple(LETTERS):
            raise PixoError(f"a road door is one of {', '.join(LETTERS)}.")
        if isinstance(line.get("drafts"), list) and line["drawing"] not in line["drafts"]:
            raise PixoError('the drawing must be one of the "drafts". Mend them, or leave them out.')
        self.ids.append(line["drawing"])
        word, drawing = self._word(line["word"]), len(self.ids) - 1
        slots = np.flatnonzero(self.state["slot"][seat] == Slot.STOCK)
        if line["source"] == "stock" and len(slots):
            if self.stock is not None:
                if (line["word"], line["drawing"]) not in self.stock[seat]:
                    raise PixoError(f"seat {seat} has no such drawing in its stock.")
                self.stock[seat].remove((line["word"], line["drawing"]))
            self.state["slot_word"][seat, slots[0]], self.state["slot_drawing"][seat, slots[0]] = word, drawing
            self.game.play(Action.STOCK + slots[0])
        elif Action.NEW_CARD in self.game.legal_actions():
            self.game.play(Action.NEW_CARD)
            self.game.take_card(word, drawing)
        else:
            raise PixoError("with 3 to 5 players, the first drawings come from stock.")
        self.game.play(Action.ROAD_DOOR + LETTERS.index(line["road_door"]))

    def _push(self, line: Line, seat: int) -> None:
        players, target = self.game.rules.players, line["target"]
        if not 0 <= target < players or target == seat:
            raise PixoError(f"seat {seat} must push one of its opponents, not seat {target}.")
        offset = (target - seat) % players - 1
        is_far = abs(line["to"] - int(self.state["progress"][target])) > 1
        by_shortcut = is_far and Action.PUSH_BY_SHORTCUT + offset in self.game.legal_actions()
        self.game.play((Action.PUSH_BY_SHORTCUT if by_shortcut else Action.PUSH) + offset)


def check_record(record: Record) -> None:
    for _ in Checker(record).states():
        pass
