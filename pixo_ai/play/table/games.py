"""The games of a server: which link opens which, which are in memory, and the threads in which their agents think."""

import logging
import threading
import time
from pathlib import Path

from pixo_ai.core.errors import PixoError
from pixo_ai.play.table.materials import PERSON, BoardMaterials
from pixo_ai.play.table.resuming import link_hashes_in, resume
from pixo_ai.play.table.sitting import Sitting
from pixo_ai.play.web.links import hash_of, new_token, unknown_link
from pixo_ai.play.web.refusals import FullError

MAX_GAMES = 32
IDLE_SECONDS = 3600
log = logging.getLogger(__name__)


class HostedGame:
    """A game on disk, which is in memory while people play it."""

    def __init__(self, path: Path, sitting: Sitting | None = None) -> None:
        self.path = path
        self.sitting = sitting
        self.loading = threading.Lock()
        self.visited = time.monotonic()
        self.is_thinking = False
        self.fault = ""

    @property
    def is_spare(self) -> bool:
        if self.sitting is None or self.is_thinking or not self.sitting.is_saved:
            return False
        return self.sitting.is_over or time.monotonic() - self.visited > IDLE_SECONDS

    def wake_agents(self, sitting: Sitting) -> bool:
        """Start the agents if one is due, and say whether one is. It returns at once, however slow they are."""
        with sitting.lock:
            sitting.save()
            if self.fault:
                raise PixoError(self.fault)
            if sitting.is_agent_due and not self.is_thinking:
                self.is_thinking = True
                # A daemon, so that an agent which hangs does not keep Ctrl-C from stopping the server.
                threading.Thread(target=self._think, args=(sitting,), daemon=True).start()
            return self.is_thinking

    def _think(self, sitting: Sitting) -> None:
        try:
            sitting.advance()
        except OSError:
            pass  # the move is not saved yet, and the next request says so
        except (Exception, SystemExit) as error:
            # The cause names the seed, so it goes to the terminal and never to a page.
            log.error("error: the game %s has stopped: %s", sitting.name, error)
            self.fault = (
                f"The agent {sitting.seats[sitting.game['seat']]} has failed, and the server's terminal says why. "
                "Mend it and start the server again, and this game goes on."
            )
        finally:
            self.is_thinking = False


class Games:
    def __init__(self, materials: BoardMaterials, folder: Path) -> None:
        self.materials = materials
        self.folder = folder
        self.lock = threading.Lock()
        self.places: dict[str, tuple[HostedGame, int]] = {}  # by the hash of a link
        for path in sorted(folder.glob("games/*.jsonl")):
            game = HostedGame(path)
            self.places |= {link_hash: (game, seat) for link_hash, seat in link_hashes_in(path).items()}

    def deal(self, seats: list[str], pace: float) -> dict[int, str]:
        """Start a game, and return each person's token by their seat."""
        tokens = {seat: new_token() for seat, name in enumerate(seats) if name == PERSON}
        hashes = {hash_of(token): seat for seat, token in tokens.items()}
        sitting = Sitting(self.materials, seats, pace, self.folder, link_hashes=hashes)
        with self.lock:
            self._make_room()
            sitting.save()
            game = HostedGame(sitting.record_path, sitting)
            self.places |= {link_hash: (game, seat) for link_hash, seat in hashes.items()}
        return tokens

    def hosting(self, token: str) -> tuple[HostedGame, int]:
        if hash_of(token) not in self.places:
            raise unknown_link(token, "game")
        return self.places[hash_of(token)]

    def find(self, token: str) -> tuple[Sitting, int]:
        """The game that a link opens, read from its record if need be, and the link's seat."""
        game, seat = self.hosting(token)
        with game.loading:
            with self.lock:
                sitting = game.sitting
                game.visited = time.monotonic()
                if sitting is None:
                    self._make_room()
            if sitting is None:
                sitting = game.sitting = resume(self.materials, game.path)
        return sitting, seat

    def _make_room(self) -> None:
        """A finished or long-idle game leaves memory. Its links still open it."""
        loaded = {game for game, _ in self.places.values() if game.sitting}
        if len(loaded) >= MAX_GAMES:
            spare = [game for game in loaded if game.is_spare]
            if not spare:
                raise FullError(f"This server holds {MAX_GAMES} games at most. Finish one, or start it again.")
            min(spare, key=lambda game: game.visited).sitting = None
