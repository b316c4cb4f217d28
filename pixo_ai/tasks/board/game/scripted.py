"""One game whose dice, cards and drawings come from the caller, for replays and tests."""

from collections.abc import Callable, Sequence

import numpy as np

from pixo_ai.core.errors import IllegalActionError
from pixo_ai.tasks.board.game import engine
from pixo_ai.tasks.board.game.actions import is_legal, legal_actions, why_illegal
from pixo_ai.tasks.board.game.rules import FACES, MAX_WORDS, Rules
from pixo_ai.tasks.board.game.state import Game, Phase, new_games


class ScriptedGame:
    def __init__(self, rules: Rules, words: int = MAX_WORDS) -> None:
        self.rules, self.words = rules, words
        self.games = new_games(rules)
        self.events: list[np.ndarray] = []

    @property
    def state(self) -> Game:
        return self.games.view(np.recarray)[0]

    def deal(self, cards: Sequence[Sequence[tuple[int, int]]]) -> None:
        """Give each seat its first card, as `(word, drawing)` pairs."""
        self._expect(Phase.DEAL)
        for seat, card in enumerate(cards):
            for slot, (word, drawing) in enumerate(card):
                engine.deal(self.games[0], seat, slot, word, drawing)
        self._run(engine.end_deal)

    def draw_lots(self, drawer_of_box_5: int, drawer_of_box_2: int) -> None:
        self._expect(Phase.LOTS)
        self._run(engine.draw_lots, drawer_of_box_5, drawer_of_box_2)

    def take_card(self, word: int, drawing: int) -> None:
        self._expect(Phase.CARD)
        self._run(engine.take_card, word, drawing)

    def begin_turn(self) -> None:
        self._expect(Phase.TURN)
        self._run(engine.begin_turn)

    def roll(self, face: str) -> None:
        self._expect(Phase.ROLL)
        self._run(engine.roll, FACES.index(face))

    def legal_actions(self) -> list[int]:
        return legal_actions(self.games[0], self.words)

    def play(self, action: int) -> None:
        if not is_legal(self.games[0], int(action), self.words):
            raise IllegalActionError(why_illegal(self.games[0], int(action), self.words))
        self._run(engine.play, int(action))

    def _expect(self, phase: Phase) -> None:
        now = Phase(self.games["phase"][0])
        if now != phase:
            raise IllegalActionError(f"the game waits for a {now.name.lower()}, not for a {phase.name.lower()}.")

    def _run(self, transition: Callable[..., None], *arguments: int) -> None:
        game = self.games[0]
        game["event_count"] = 0
        transition(game, *arguments)
        self.events.extend(game["events"][: game["event_count"]].copy())
