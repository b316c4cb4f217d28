"""The drawings, eyes and agents of the board game."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.source import Source
from pixo_ai.drawings.splits import ALL
from pixo_ai.eyes.building import columns_of, look
from pixo_ai.eyes.deck import DEPTH, Deck
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.library import load_play_deck
from pixo_ai.eyes.loading import load_classifier
from pixo_ai.play.defaults import Begun, default_eyes, eyes_as_begun, source_as_begun
from pixo_ai.play.materials import Choices, Materials
from pixo_ai.tasks.board.agents.loading import BASELINES, load_player
from pixo_ai.tasks.board.table.beliefs import known_beliefs
from pixo_ai.tasks.board.views.board import quadrant_pictures, sheet_of

PERSON = "person"
AGENT_NOTES = {
    "champion": "our strongest player, a neural network that learned by playing",
    "pretrained": "an earlier neural network",
    "random": "makes any legal move",
    "greedy": "opens the most telling door, and always guesses",
    "threshold": "plays like greedy, but guesses only above a set confidence",
    "information": "opens the door that most improves its own best guess",
    "tactician": "weighs what each move gives the others, and closes doors to score more",
    "search": "tries the tactician's best moves in imagined games; its first move can take a minute",
    "oracle": "knows every word, so it cheats",
}


class BoardMaterials(Materials):
    """Where `source` or `eyes` is None, it is the default, or what `begun` was dealt with."""

    task = "board"

    def __init__(
        self, source: Source | None, eyes: Any = None, agents: Sequence[str] = (), begun: Begun | None = None
    ) -> None:
        self._named = source, eyes
        self._other = lru_cache(lambda source, eyes: BoardMaterials(source, eyes, agents))
        source, eyes = self._chosen(begun)
        self.drawings = drawings_of(source, "the browser table")
        test_words = np.unique(self.drawings.word(self.drawings.rows("play_test")))
        split = "play_test" if len(test_words) > 1 else ALL
        super().__init__(source, split, load_play_deck(source, split, eyes), eyes)
        self.rows = self.drawings.rows(split)
        self.agents = list(dict.fromkeys(["champion", "pretrained", *BASELINES, *agents]))
        self.privileged = [name for name in self.agents if load_player(name).privileged]
        words = [self.deck.words[word] for word in self.deck.word]
        self.numbers = {key: number for number, key in enumerate(zip(words, self.deck.ids, strict=True))}
        self.classifier = lru_cache(load_classifier)
        self.pictures = lru_cache(512)(self._pictures)

    @classmethod
    def of(cls, choices: Choices, begun: Begun | None) -> Self:
        if choices.terms:
            option = next(iter(choices.terms))
            raise PixoError(f"--{option} is for the task of one drawing. Add --task reveal, or leave it out.")
        return cls(choices.source, choices.eyes, choices.agents, begun)

    def _chosen(self, begun: Begun | None) -> tuple[Source, Any]:
        source, eyes = self._named
        return source_as_begun(source, begun), eyes_as_begun(eyes, begun) or default_eyes(begun)

    def as_begun(self, begun: Begun) -> "BoardMaterials":
        """Those of a saved game, since the defaults may have been others when it was dealt."""
        chosen = self._chosen(begun)
        return self if chosen == (self.source, self.eyes) else self._other(*chosen)

    def note_on(self, agent: str) -> str:
        return AGENT_NOTES.get(agent, "an agent that was added with --agent")

    def points(self, drawing: int) -> np.ndarray:
        first, end = self.drawings.spans(self.rows[drawing])
        return self.drawings.points[first:end]

    def _pictures(self, drawing: int) -> list[str]:
        return quadrant_pictures(sheet_of(self.points(drawing)))

    def card(self, eyes: Any, points: np.ndarray, word: int) -> np.ndarray:
        """What some eyes make of a person's drawing, in every view."""
        classifier = self.classifier(eyes)
        sheets = classifier.sheets_of_points([points])
        columns = columns_of(classifier.words, self.deck.words)
        one = Deck(self.deck.words, ("",), **look(classifier, sheets, np.array([word]), columns, DEPTH))
        return known_beliefs(one)[0]
