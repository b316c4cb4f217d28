"""One game of people and agents. It runs on the same table as everything else, and is saved after every move."""

import json
import secrets
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.agents.dispatch import CALLER, Dispatcher, decisions_of
from pixo_ai.agents.loading import load_player
from pixo_ai.core.errors import PixoError, check_choice, suggestion
from pixo_ai.game.actions import CHOICES, Action
from pixo_ai.game.record import Line, write_record
from pixo_ai.game.rules import BOXES, CARD_WORDS, Rules
from pixo_ai.game.state import Game, Phase
from pixo_ai.play.materials import PERSON, Materials
from pixo_ai.sketches.drawing import points_of, strokes_of
from pixo_ai.sketches.render import SHEET, render
from pixo_ai.sketches.words import word_key
from pixo_ai.store.files import write_atomically
from pixo_ai.table.beliefs import best_word
from pixo_ai.table.observe import visible_doors
from pixo_ai.table.setup import Senses, Setup
from pixo_ai.table.table import Table
from pixo_ai.views.board import quadrant_pictures, sheet_of

MAX_DRAWN_POINTS = 5000


class RefusedError(PixoError):
    """A move that cannot be made now. Nothing has changed."""


@dataclass
class Sketch:
    """A word that a person has to draw, and the drawing once it is made."""

    seat: int
    word: int
    points: np.ndarray | None = None
    pictures: list[str] | None = None


def new_name() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


class Sitting:
    def __init__(
        self, materials: Materials, seats: list[str], pace: float, folder: Path, seed: int | None = None
    ) -> None:
        for name in seats:
            check_choice("player", name, [PERSON, *materials.agents])
        if PERSON not in seats:
            raise PixoError("a game needs a person in one seat at least. To watch agents, use `pixo replay`.")
        self.materials, self.seats, self.pace, self.folder, self.name = materials, seats, pace, folder, new_name()
        usual, players = Senses(materials.eyes), [None if seat == PERSON else load_player(seat) for seat in seats]
        senses = [player.senses(usual) if player else Senses(materials.eyes, guess="words") for player in players]
        self.table = Table(Setup(Rules(len(seats)), senses, materials.source, materials.split), recorded=1)
        self.cast = Dispatcher(self.table)
        self.cast.role[0, : len(seats)] = [
            self.cast.add(player, kind) if player else CALLER for player, kind in zip(players, senses, strict=True)
        ]
        self.table.reset(secrets.randbits(52) if seed is None else seed, senses=np.arange(len(seats)))
        self.sketches: dict[int, Sketch] = {}  # by their number at the table
        self.version, self.rolled_turn, self.moved, self.visited = 0, 0, time.monotonic(), time.monotonic()
        for seat in (seat for seat, name in enumerate(seats) if name == PERSON):
            for slot in range(CARD_WORDS if len(seats) < 6 else 0):
                self.game["slot_drawing"][seat, slot] = self._blank(seat, self.game["slot_word"][seat, slot])
        self._settle()

    @property
    def game(self) -> Game:
        return self.table.games[0]

    @property
    def is_over(self) -> bool:
        return bool(self.game["phase"] == Phase.OVER)

    @property
    def awaits_roll(self) -> bool:
        """The engine has rolled already, but nobody is shown the die until the person does."""
        is_start = self.game["phase"] in (Phase.DOOR, Phase.PUSH) and self.rolled_turn != self.game["turn"]
        return bool(is_start and self.seats[self.game["seat"]] == PERSON)

    def overdue(self) -> list[int]:
        """The seats whose box is due on the board, and not yet drawn. Only they hold up the table."""
        due = [self.sketches.get(self.game["drawing"][box]) for box in range(BOXES) if self.game["on_board"][box]]
        return [
            sketch.seat for sketch in due if sketch and sketch.points is None and self.game["turn"] and not self.is_over
        ]

    def record(self) -> list[Line]:
        privileged = [seat for seat, name in enumerate(self.seats) if name in self.materials.privileged]
        return self.table.record(agents=self.seats, privileged=privileged)

    def advance(self) -> None:
        """Let agents move, at a pace that can be followed. Setting up is not worth watching."""
        self.visited = time.monotonic()
        while not (self.is_over or self.overdue() or self.seats[self.game["seat"]] == PERSON):
            if self.game["turn"] and self.game["phase"] > Phase.ROAD and time.monotonic() < self.moved + self.pace:
                return
            step = self.table.observe()
            self.cast.step(self.cast.choose(step, self.cast.roles_to_act(step)), step.rows)
            self._settle()

    def move(self, seat: int, version: int, action: int | None, word: str | None = None) -> None:
        """Play an action, with the word if it is a guess. No action means a roll."""
        self._check_turn(seat, version)
        if (action is None) != self.awaits_roll:
            raise RefusedError("Roll the die first." if self.awaits_roll else "You have no die to roll now.")
        if action is None:
            self.rolled_turn = int(self.game["turn"])
        else:
            if not 0 <= action < CHOICES or not self.table.observe().mask[0, action]:
                raise RefusedError("The rules do not allow that move now.")
            said = [CHOICES + self._number_of(word)] if Action.GUESS <= action < Action.PASS else []
            for part in (action, *said):
                self.table.step([part])
        self._settle()

    def draw(self, seat: int, number: int, strokes: Any) -> None:
        sketch = self.sketches.get(number)
        if sketch is None or sketch.seat != seat or sketch.points is not None or self.is_over:
            raise RefusedError("You have no such word to draw. It may have been drawn already.")
        points = points_of(strokes, in_place=True)
        if not 1 <= len(points) <= MAX_DRAWN_POINTS:
            raise RefusedError(
                f"A drawing needs 1 to {MAX_DRAWN_POINTS:,} points. Draw something, or undo some strokes."
            )
        cards = [self.materials.card(eyes, points, sketch.word) for eyes in self.table.setup.eyes]
        self.table.supply(number, cards, render(points, np.array([[0, len(points)]]), SHEET)[0])
        sketch.points, sketch.pictures = points, quadrant_pictures(sheet_of(points))
        self._save_drawings()
        self.moved = time.monotonic()

    def hint(self, seat: int) -> tuple[int, str | None]:
        """What `pretrained` would do, from this seat's own observation, and the word if that is a guess."""
        self._check_turn(seat, self.version)
        if self.awaits_roll:
            raise RefusedError("Roll the die first.")
        senses, words = Senses(self.materials.eyes), self.table.setup.words
        adviser = Dispatcher(self.table, [(load_player("pretrained"), senses)]).agents[0]
        action = int(adviser.act(decisions_of(self.table.observe(), self.table.rows, senses))[0])
        if not Action.GUESS <= action < Action.PASS:
            return action, None
        box, context = (self.game["colour"][seat] + action - Action.GUESS) % BOXES, self.table.contexts[0]
        card = self.table.beliefs.drawings[context["eyes"][seat], self.game["drawing"][box]]
        return action, words[
            best_word(self.game, card, len(words), box, visible_doors(self.game, context, seat, box), 0)
        ]

    def _check_turn(self, seat: int, version: int) -> None:
        for is_wrong, reason in (
            (self.is_over, "The game is over."),
            (version != self.version, "The game has moved on since you saw it, or that move was made already."),
            (seat != self.game["seat"], "It is not your move."),
            (self.overdue(), "The table is waiting for a drawing."),
        ):
            if is_wrong:
                raise RefusedError(reason)

    def _number_of(self, word: str | None) -> int:
        words = self.table.setup.words
        for number, known in enumerate(words):
            if word_key(known) == word_key(word or ""):
                return number
        raise RefusedError(f"That is not one of this game's words. {suggestion(word, words)}")

    def _blank(self, seat: int, word: int) -> int:
        number = self.table.add_drawing(f"{self.name}-{len(self.sketches)}")
        self.sketches[number] = Sketch(seat, int(word))
        return number

    def _settle(self) -> None:
        game = self.game
        takes_card = game["phase"] == Phase.ROAD and self.seats[game["seat"]] == PERSON
        if takes_card and game["drawing"][game["box"]] not in self.sketches:
            game["drawing"][game["box"]] = self._blank(int(game["seat"]), game["word"][game["box"]])
        self.version, self.moved = self.version + 1, time.monotonic()
        write_record(self.folder / "games" / f"{self.name}.jsonl", self.record())

    def _save_drawings(self) -> None:
        words, ids = self.table.setup.words, self.table.ids
        lines = [
            json.dumps(
                {
                    "word": words[sketch.word],
                    "key_id": ids[number],
                    "in_place": True,
                    "drawing": strokes_of(sketch.points),
                }
            )
            for number, sketch in self.sketches.items()
            if sketch.points is not None
        ]
        write_atomically(self.folder / "drawings" / f"{self.name}.ndjson", "\n".join(lines) + "\n")


def warm_up(materials: Materials) -> None:
    """Compile the engine and the agents now, and not in the middle of somebody's first game."""
    with tempfile.TemporaryDirectory() as folder:
        Sitting(materials, ["pretrained", "tactician", "greedy", PERSON], 0, Path(folder)).advance()
