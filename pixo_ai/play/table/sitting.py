"""One game of people and agents. It runs on the same table as everything else, and is saved after every move."""

import json
import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.errors import PixoError, check_choice
from pixo_ai.core.files import write_atomically
from pixo_ai.core.models import versions_in_force
from pixo_ai.drawings.drawing import points_of, strokes_of
from pixo_ai.play.table.materials import PERSON, BoardMaterials
from pixo_ai.play.web.links import new_name
from pixo_ai.play.web.refusals import RefusedError
from pixo_ai.tasks.board.agents.dispatch import CALLER, Dispatcher
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.game.actions import CHOICES, Action
from pixo_ai.tasks.board.game.record import Line, write_record
from pixo_ai.tasks.board.game.rules import BOXES, CARD_WORDS, SEATS, Rules
from pixo_ai.tasks.board.game.state import Game, Phase
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Table
from pixo_ai.tasks.board.views.board import quadrant_pictures, sheet_of

MAX_DRAWN_POINTS = 5000
REVEAL_PACES = 2.5  # how long the agents wait while everybody looks at a drawing that has left its box


@dataclass
class Sketch:
    """A word that a person has to draw, and the drawing once it is made."""

    seat: int
    word: int
    points: np.ndarray | None = None
    pictures: list[str] | None = None


class Sitting:
    """Several threads share it, so hold `lock` to read or change it. `advance` alone takes the lock itself."""

    def __init__(
        self,
        materials: BoardMaterials,
        seats: list[str],
        pace: float,
        folder: Path,
        seed: int | None = None,
        name: str | None = None,
        link_hashes: Mapping[str, int] | None = None,
    ) -> None:
        for player_name in seats:
            check_choice("player", player_name, [PERSON, *materials.agents])
        if PERSON not in seats:
            raise PixoError("a game needs a person in one seat at least. To watch agents, use `pixo replay`.")
        self.materials = materials
        self.seats = seats
        self.pace = pace
        self.folder = folder
        self.name = name or new_name()
        self.link_hashes = dict(link_hashes or {})
        self.versions_of_models = versions_in_force()
        usual = Senses(materials.eyes)
        players = [None if seat == PERSON else load_player(seat) for seat in seats]
        senses = [player.senses(usual) if player else Senses(materials.eyes, guess="words") for player in players]
        self.table = Table(Setup(Rules(len(seats)), senses, materials.source, materials.split), recorded=1)
        self.dispatcher = Dispatcher(self.table)
        self.dispatcher.role[0, : len(seats)] = [
            self.dispatcher.add(player, kind) if player else CALLER
            for player, kind in zip(players, senses, strict=True)
        ]
        self.table.reset(secrets.randbits(52) if seed is None else seed, senses=np.arange(len(seats)))
        self.sketches: dict[int, Sketch] = {}  # by their number at the table
        self.moves: list[list[int]] = []  # the actions of each; a person's roll has none
        self.lock = threading.RLock()
        self.is_saved = False
        self.rolled_turn = 0
        self.rest_until = 0.0
        for seat in (seat for seat, player_name in enumerate(seats) if player_name == PERSON):
            for slot in range(CARD_WORDS if len(seats) < SEATS else 0):
                self.game["slot_drawing"][seat, slot] = self._blank(seat, self.game["slot_word"][seat, slot])
        self._hand_out_card()

    @property
    def game(self) -> Game:
        return self.table.games[0]

    @property
    def record_path(self) -> Path:
        return self.folder / "games" / f"{self.name}.jsonl"

    @property
    def drawings_path(self) -> Path:
        return self.folder / "drawings" / f"{self.name}.ndjson"

    @property
    def version(self) -> int:
        """It grows with each move, and a move must name the version that it was chosen in."""
        return len(self.moves) + 1

    @property
    def stamp(self) -> int:
        """It grows with each move and each drawing, and so with all that changes a view."""
        return self.version + sum(sketch.points is not None for sketch in self.sketches.values())

    @property
    def is_over(self) -> bool:
        return bool(self.game["phase"] == Phase.OVER)

    @property
    def awaits_roll(self) -> bool:
        """The engine has rolled already, but nobody is shown the die until the person does."""
        is_start = self.game["phase"] in (Phase.DOOR, Phase.PUSH) and self.rolled_turn != self.game["turn"]
        return bool(is_start and self.seats[self.game["seat"]] == PERSON)

    @property
    def is_agent_due(self) -> bool:
        """Agents move at a pace that can be followed. Setting up and filling a box are not worth watching."""
        if self.is_over or self.overdue() or self.seats[self.game["seat"]] == PERSON:
            return False
        return bool(self.game["phase"] <= Phase.ROAD or time.monotonic() >= self.rest_until)

    def overdue(self) -> list[int]:
        """The seats whose box is due on the board, and not yet drawn. Only they hold up the table."""
        due = [self.sketches.get(self.game["drawing"][box]) for box in range(BOXES) if self.game["on_board"][box]]
        return [
            sketch.seat for sketch in due if sketch and sketch.points is None and self.game["turn"] and not self.is_over
        ]

    def record(self) -> list[Line]:
        """The game record. Its first line also holds what a server needs to go on with the game."""
        privileged = [seat for seat, name in enumerate(self.seats) if name in self.materials.privileged]
        return self.table.record(
            agents=self.seats,
            privileged=privileged,
            pace=self.pace,
            link_hashes=self.link_hashes,
            versions_of_models=self.versions_of_models,
            moves=list(self.moves),
        )

    def save(self) -> None:
        """It is called before every view as well, so that nobody is shown a move that is not on disk."""
        if not self.is_saved:
            write_record(self.record_path, self.record())
            self.is_saved = True

    def number_of(self, fill: Line) -> int:
        """The number at the table of the drawing that a line of the record put into a box."""
        own = (number for number in self.sketches if self.table.ids[number] == fill["drawing"])
        return next(own, None) or self.materials.numbers[fill["word"], fill["drawing"]]

    def pictures(self, number: int) -> list[str] | None:
        """A drawing's four quadrants, or None while it is yet to be made."""
        return self.sketches[number].pictures if number in self.sketches else self.materials.pictures(number)

    def advance(self) -> None:
        """Let agents move for as long as one is due. The lock is free while they think."""
        while True:
            with self.lock:
                if not self.is_agent_due:
                    return
                step = self.table.observe()
            actions = self.dispatcher.choose(step, self.dispatcher.roles_to_act(step))
            with self.lock:
                self.play(actions.tolist())
                self.save()

    def move(self, seat: int, version: int, action: int | None, word: str | None = None) -> None:
        """Play a person's action, with the word if it is a guess. No action means a roll."""
        self.check_turn(seat, version)
        if (action is None) != self.awaits_roll:
            raise RefusedError("Roll the die first." if self.awaits_roll else "You have no die to roll now.")
        if action is None:
            self.play([])
        elif not 0 <= action < CHOICES or not self.table.observe().mask[0, action]:
            raise RefusedError("The rules do not allow that move now.")
        elif Action.GUESS <= action < Action.PASS:
            self.play([action, CHOICES + self._word_meant(word or "")])
        else:
            self.play([action])
        self.save()

    def play(self, actions: Sequence[int]) -> None:
        """Make one move for the seat that is to act, and note it in `moves`."""
        if not actions:
            self.rolled_turn = int(self.game["turn"])
        boxed = self.game["drawing"].copy()
        for action in actions:
            self.dispatcher.step(np.array([action]), self.table.rows)
        self._hand_out_card()
        self.moves.append(list(actions))
        self.is_saved = False
        has_revealed = ((boxed >= 0) & (boxed != self.game["drawing"])).any()
        self._rest(REVEAL_PACES if has_revealed else 1)

    def draw(self, seat: int, number: int, strokes: Any) -> None:
        """Take a person's drawing. It is saved first, so that one which cannot be saved is never played."""
        sketch = self.sketches.get(number)
        if sketch is None or sketch.seat != seat or sketch.points is not None or self.is_over:
            raise RefusedError("You have no such word to draw. It may have been drawn already.")
        points = points_of(strokes, in_place=True)
        if not 1 <= len(points) <= MAX_DRAWN_POINTS:
            raise RefusedError(
                f"A drawing needs 1 to {MAX_DRAWN_POINTS:,} points. Draw something, or undo some strokes."
            )
        self._save_drawings(self.sketches | {number: replace(sketch, points=points)})
        was_awaited = seat in self.overdue()
        self.supply(number, points)
        if was_awaited:
            self._rest(1)

    def supply(self, number: int, points: np.ndarray) -> None:
        """Show a person's drawing to the eyes, and put it into play."""
        sketch = self.sketches[number]
        cards = [self.materials.card(eyes, points, sketch.word) for eyes in self.table.setup.eyes]
        self.table.supply(number, cards, points)
        sketch.points = points
        sketch.pictures = quadrant_pictures(sheet_of(points))

    def check_turn(self, seat: int, version: int) -> None:
        for is_wrong, reason in (
            (self.is_over, "The game is over."),
            (version != self.version, "The game has moved on since you saw it, or that move was made already."),
            (seat != self.game["seat"], "It is not your move."),
            (self.overdue(), "The table is waiting for a drawing."),
        ):
            if is_wrong:
                raise RefusedError(reason)

    def _rest(self, paces: float) -> None:
        self.rest_until = max(self.rest_until, time.monotonic() + paces * self.pace)

    def _word_meant(self, typed: str) -> int:
        number = self.materials.vocabulary.find(typed)
        if number is None:
            raise RefusedError(f"That is not one of this game's words. {self.materials.vocabulary.advice(typed)}")
        return number

    def _blank(self, seat: int, word: int) -> int:
        number = self.table.add_drawing(f"{self.name}-{len(self.sketches)}")
        self.sketches[number] = Sketch(seat, int(word))
        return number

    def _hand_out_card(self) -> None:
        """A person's new card brings a word to draw, in place of the deck's drawing."""
        game = self.game
        takes_card = game["phase"] == Phase.ROAD and self.seats[game["seat"]] == PERSON
        if takes_card and game["drawing"][game["box"]] not in self.sketches:
            game["drawing"][game["box"]] = self._blank(int(game["seat"]), game["word"][game["box"]])

    def _save_drawings(self, sketches: Mapping[int, Sketch]) -> None:
        words = self.table.setup.words
        ids = self.table.ids
        lines = [
            {"word": words[sketch.word], "key_id": ids[number], "in_place": True, "drawing": strokes_of(sketch.points)}
            for number, sketch in sketches.items()
            if sketch.points is not None
        ]
        write_atomically(self.drawings_path, "".join(json.dumps(line) + "\n" for line in lines))
