"""A checked record, as a page that steps through it or as a GIF."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.files import replacing, write_atomically
from pixo_ai.core.models import model_with_hash
from pixo_ai.core.progress import progress
from pixo_ai.drawings.drawing import CONTENT_ID
from pixo_ai.drawings.reader import Reader
from pixo_ai.drawings.source import Source, generated_kind
from pixo_ai.drawings.splits import PLAY_SPLITS
from pixo_ai.eyes.building import columns_of, look
from pixo_ai.eyes.deck import DEPTH, Deck
from pixo_ai.eyes.deck_cache import stored_deck
from pixo_ai.eyes.loading import EMBEDDED_EYES, embedded_file, load_classifier
from pixo_ai.harness.language.transcripts import read_transcripts
from pixo_ai.reports.pages import fill_template
from pixo_ai.tasks.board.game.checking import Checker, Record, check_record, rules_of
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.game.rules import BOXES, MAX_WORDS
from pixo_ai.tasks.board.game.scene import scene_of
from pixo_ai.tasks.board.game.state import Game
from pixo_ai.tasks.board.table.beliefs import believe, best_word, drawing_beliefs
from pixo_ai.tasks.board.table.frames import as_picture
from pixo_ai.tasks.board.table.layout import SHOWN
from pixo_ai.tasks.board.views.board import layout_of, quadrant_pictures, sheet_of, story_of
from pixo_ai.tasks.board.views.legend import clipped, with_legend
from pixo_ai.tasks.board.views.replay_drafts import Key, drafts_of, hands_drawings, shown_drafts

BOARD_TEMPLATES = Path(__file__).with_name("templates")
MAX_GIF_FRAMES = 2000


def keys_of(record: Record) -> list[Key]:
    return [(line["word"], line["drawing"]) for line in record.lines if line["event"] == "fill"]


def find_drawings(record: Record, sources: Iterable[Source]) -> dict[Key, np.ndarray]:
    found = hands_drawings(record.lines)
    wanted = {*keys_of(record), *(key for line in record.lines for key in drafts_of(line))}
    for source in sources:
        for drawing in Reader(source) if len(found) < len(wanted) else ():
            if (drawing.word, drawing.key_id) in wanted:
                found[drawing.word, drawing.key_id] = drawing.points
    return found


def by_seat(start: Line, key: str) -> list[str | None]:
    """An optional key of the first line, which holds one text or one for each seat. Anything else counts as absent."""
    value = start.get(key)
    values = value if isinstance(value, list) and len(value) == start["players"] else [value] * start["players"]
    return [value if isinstance(value, str) else None for value in values]


def names_of(start: Line) -> list[str]:
    privileged = start["privileged"] if isinstance(start.get("privileged"), list) else []
    names = [name or "a player" for name in by_seat(start, "agents")]
    return [f"{name} (privileged)" if seat in privileged else name for seat, name in enumerate(names)]  # type: ignore[operator]


def find_deck(
    start: Line, eyes_hash: str | None, deck_hash: str | None, drawings: Mapping[Key, np.ndarray], given: Any
) -> Deck | None:
    """The beliefs that a seat had: an embedded deck, or else what the same eyes make of the drawings at hand."""
    model = model_with_hash(eyes_hash)
    name = model.full_name if model and model.name in EMBEDDED_EYES else None
    for split in PLAY_SPLITS if name else ():
        if (deck := stored_deck(embedded_file(name or "", split))).hash == deck_hash:
            return deck
    words = start.get("words")
    if not (drawings and (name or given) and isinstance(words, list) and all(isinstance(word, str) for word in words)):
        return None
    eyes = load_classifier(name or given)
    keys = [key for key in drawings if key[0] in words]
    if eyes.hash != eyes_hash or not keys or not 2 <= len(words) <= MAX_WORDS // 2:
        return None
    if eyes.takes_pictures and any(key_id.startswith(CONTENT_ID) for _, key_id in keys):
        return None  # they may have seen a picture, and only its traced strokes are at hand
    sheets = eyes.sheets_of_points([drawings[key] for key in keys])
    arrays = look(eyes, sheets, np.array([words.index(word) for word, _ in keys]), columns_of(eyes.words, words), DEPTH)
    return Deck(tuple(words), tuple(key_id for _, key_id in keys), **arrays)


def places_in(deck: Deck) -> dict[Key, tuple[Deck, int]]:
    keys = zip(np.take(deck.words, deck.word).tolist(), deck.ids, strict=True)
    return {key: (deck, row) for row, key in enumerate(keys)}


class Replay:
    """A game record, with what each seat believed at each event.

    Args:
        record: It is checked against the rules.
        sources: Where to look for the record's drawings.
        eyes: The eyes that the game was played with, unless they are embedded.
        seat: Whose beliefs the pictures show, and the page shows first.
        drawings: The points of drawings that are at hand already, by their word and id.
    """

    def __init__(
        self,
        record: Record,
        sources: Iterable[Source] = (),
        eyes: Any = None,
        seat: int = 0,
        drawings: Mapping[Key, np.ndarray] | None = None,
    ) -> None:
        check_record(record)
        self.record = record
        start = record.lines[0]
        self.seat = check_integer("--seat", seat, 0, start["players"] - 1)
        self.rules = rules_of(start)
        self.keys = keys_of(record)
        self.drawings = find_drawings(record, sources) | dict(drawings or {})
        self.names = names_of(start)
        hashes = list(zip(by_seat(start, "eyes"), by_seat(start, "deck"), strict=True))
        decks = {pair: find_deck(start, *pair, self.drawings, eyes) for pair in set(hashes)}
        # Seats that see alike share one view.
        views = [(decks[pair], memory != "none") for pair, memory in zip(hashes, by_seat(start, "memory"), strict=True)]
        self.views = list(dict.fromkeys(views))
        self.view_of_seat = [self.views.index(view) for view in views]
        self.rows = {deck: places_in(deck) for deck in decks.values() if deck}
        for (eyes_hash, _), deck in decks.items():  # an embedded deck lacks what a hand drew
            unseen = {
                key: self.drawings[key]
                for key in self.keys
                if deck and key in self.drawings and key not in self.rows[deck]
            }
            if deck and (drawn := find_deck(start, eyes_hash, None, unseen, eyes)) and drawn.words == deck.words:
                self.rows[deck] |= places_in(drawn)
        checker = Checker(record)
        story = story_of(record.lines, [f"{name} (seat {seat})" for seat, name in enumerate(self.names)])
        checker.words = list(next((deck.words for deck in self.rows), ()))
        self.frames = [self._frame(game, text) for text, (_, game) in zip(story, checker.states(), strict=True)]

    def _frame(self, game: Game, text: str) -> dict[str, Any]:
        beliefs = [[self._belief(game, box, *view) for box in range(BOXES)] for view in self.views]
        return {"scene": scene_of(game), "text": text, "drawings": game["drawing"].tolist(), "beliefs": beliefs}

    def _belief(self, game: Game, box: int, deck: Deck | None, remembers: bool) -> list[tuple[str, float]]:
        view = int(game["seen_doors" if remembers else "open_doors"][box])
        place = self.rows[deck].get(self.keys[game["drawing"][box]]) if deck and view else None
        if place is None:
            return []
        deck, row = place
        card = drawing_beliefs(deck)[row]
        best = np.zeros(SHOWN, np.float32)
        count = len(deck.words)
        believe(game, card, count, box, view, best)
        words = [best_word(game, card, count, box, view, place) for place in range(3)]
        return [
            (deck.words[word], round(float(share), 3))
            for word, share in zip(words, best, strict=False)
            if word >= 0 and share > 0
        ]

    def page(self) -> str:
        """One HTML file, which needs no other."""
        drawings = [
            {
                "word": key[0],
                "pictures": quadrant_pictures(sheet_of(self.drawings[key])) if key in self.drawings else None,
            }
            for key in self.keys
        ]
        data = {
            "layout": layout_of(self.rules),
            "names": self.names,
            "views": self.view_of_seat,
            "seat": self.seat,
            "drawings": drawings,
            "frames": self.frames,
            "drafts": [shown_drafts(line, self.drawings) for line in self.record.lines],
        }
        kind = generated_kind(key_id for _, key_id in self.keys)
        is_all = all(generated_kind([key_id]) for _, key_id in self.keys)
        notes = []
        if not self.record.is_finished:
            notes.append("This record stops before the game's end.")
        if kind:
            notes.append(f"{'The' if is_all else 'Some of the'} drawings are {kind}.")
        if set(self.keys) - set(self.drawings):
            notes.append("Some drawings are not at hand; give --data to see them.")
        if not self.rows:
            notes.append("The record's eyes or deck are not at hand, so it shows no beliefs.")
        by_line = read_transcripts(self.record.path)
        said = {place: by_line[place + 1] for place in range(len(self.frames)) if place + 1 in by_line}
        title = self.record.path.name
        return fill_template("replay.html", BOARD_TEMPLATES, title=title, notes=notes, data=data, said=said)

    def write_page(self, path: Path) -> None:
        write_atomically(path, self.page().encode(errors="replace"))

    def write_gif(self, path: Path) -> None:
        shown = [
            frame
            for frame, line in zip(self.frames, self.record.lines, strict=True)
            if line["event"] not in ("roll", "pass", "fill")
        ]
        if len(shown) > MAX_GIF_FRAMES:
            raise PixoError(
                f"a GIF is limited to {MAX_GIF_FRAMES:,} frames, and this game needs {len(shown):,}. Use the page."
            )
        with progress("Drawing frames", len(shown)) as advance:
            pictures = []
            for frame in shown:
                pictures.append(Image.fromarray(self.picture(frame)).quantize(64, Image.Quantize.FASTOCTREE))
                advance(1)
        with replacing(path) as temporary:
            pictures[0].save(temporary, "GIF", save_all=True, append_images=pictures[1:], duration=600, loop=0)

    def picture(self, frame: Mapping[str, Any]) -> np.ndarray:
        keys = {box: self.keys[drawing] for box, drawing in enumerate(frame["drawings"]) if drawing >= 0}
        sheets = {box: sheet_of(self.drawings[key]) for box, key in keys.items() if key in self.drawings}
        board = as_picture(frame["scene"], self.rules, sheets, {}, frame["text"])
        return with_legend(board, *self.beliefs_in_words(frame)) if self.rows else board

    def beliefs_in_words(self, frame: Mapping[str, Any]) -> tuple[str, list[str]]:
        """Whose beliefs a picture shows, and that seat's best word for each box."""
        beliefs = frame["beliefs"][self.view_of_seat[self.seat]]
        words = [f"{clipped(best[0][0], 18)} {best[0][1]:.0%}" if best else "-" for best in beliefs]
        for box, shown in enumerate(frame["scene"]["boxes"]):
            if shown["drawer"] == self.seat:
                words[box] = "its own drawing"
        return f"What seat {self.seat} ({clipped(self.names[self.seat], 30)}) believes is in each box", words
