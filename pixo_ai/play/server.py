"""The routes. They run one at a time on the event loop, so a game needs no lock."""

import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel, Field, StrictInt
from starlette.exceptions import HTTPException

from pixo_ai.core.errors import PixoError
from pixo_ai.play.guard import Guard
from pixo_ai.play.materials import PERSON, Materials
from pixo_ai.play.seat_view import choice_of, introduction, seat_view
from pixo_ai.play.sitting import RefusedError, Sitting
from pixo_ai.play.study import Study
from pixo_ai.views.pages import TEMPLATES

STATIC = Path(__file__).with_name("static")
FILES = {
    path.name: path
    for path in (*STATIC.iterdir(), *(TEMPLATES / name for name in ("page.css", "board.css", "board.js")))
}
MAX_GAMES, IDLE_SECONDS = 32, 3600
Word = Annotated[str | None, Field(max_length=200)]
Kind = TypeVar("Kind", Sitting, Study)
Json = dict[str, Any]


class NewGame(BaseModel):
    seats: Annotated[list[Annotated[str, Field(max_length=1000)]], Field(min_length=3, max_length=6)]
    pace: Annotated[float, Field(ge=0, le=10)] = 1.2


class Move(BaseModel):
    version: StrictInt
    action: StrictInt | None = None
    word: Word = None


class Drawn(BaseModel):
    number: StrictInt
    strokes: list[list[list[float]]]


@dataclass(frozen=True)
class StudyPlan:
    trials: int
    seed: int


class Links:
    """Each person's unguessable link, and what it opens."""

    def __init__(self) -> None:
        self.places: dict[str, tuple[Sitting | Study, int]] = {}

    def make_room(self) -> None:
        """A finished or long-idle game gives way to a new one. It is on disk already."""
        games = list(dict.fromkeys(game for game, _ in self.places.values()))
        if len(games) >= MAX_GAMES:
            spare = [game for game in games if game.is_over or time.monotonic() - game.visited > IDLE_SECONDS]
            if not spare:
                raise HTTPException(429, f"This server holds {MAX_GAMES} games at most. Finish one, or start it again.")
            self.places = {token: place for token, place in self.places.items() if place[0] is not spare[0]}

    def add(self, game: Sitting | Study, seat: int = 0) -> str:
        self.places[token := secrets.token_urlsafe(24)] = (game, seat)
        return token

    def find(self, token: str, kind: type[Kind]) -> tuple[Kind, int]:
        game, seat = self.places.get(token, (None, 0))
        if not isinstance(game, kind):
            raise HTTPException(404, "This link opens no game. The server may have been started again.")
        return game, seat


def add_game_routes(app: FastAPI, materials: Materials, folder: Path, links: Links) -> None:
    @app.get("/api/lobby")
    async def lobby() -> Json:
        return {"agents": materials.agents, "privileged": materials.privileged, "notice": materials.notice}

    @app.post("/api/games")
    async def new_game(wish: NewGame) -> Json:
        links.make_room()
        sitting = Sitting(materials, wish.seats, wish.pace, folder)
        people = [seat for seat, name in enumerate(wish.seats) if name == PERSON]
        return {"links": [{"seat": seat, "link": f"/seat/{links.add(sitting, seat)}"} for seat in people]}

    @app.get("/seat/{token}")
    async def seat_page(token: str) -> FileResponse:
        return FileResponse(FILES["table.html"])

    @app.get("/api/seat/{token}/table")
    async def table(token: str) -> Json:
        return introduction(*links.find(token, Sitting))

    @app.get("/api/seat/{token}")
    async def view(token: str) -> Json:
        sitting, seat = links.find(token, Sitting)
        sitting.advance()
        return seat_view(sitting, seat)

    @app.post("/api/seat/{token}/move")
    async def move(token: str, move: Move) -> Json:
        sitting, seat = links.find(token, Sitting)
        sitting.move(seat, move.version, move.action, move.word)
        return await view(token)

    @app.post("/api/seat/{token}/drawing")
    async def drawing(token: str, drawn: Drawn) -> Json:
        sitting, seat = links.find(token, Sitting)
        sitting.draw(seat, drawn.number, drawn.strokes)
        return await view(token)

    @app.get("/api/seat/{token}/hint")
    async def hint(token: str) -> Json:
        sitting, seat = links.find(token, Sitting)
        action, word = sitting.hint(seat)
        return choice_of(sitting, seat, action) | {"word": word}


def add_study_routes(app: FastAPI, materials: Materials, folder: Path, links: Links, plan: StudyPlan) -> None:
    @app.get("/api/lobby")
    async def lobby() -> Json:
        return {"words": materials.deck.words, "notice": materials.notice}

    @app.post("/api/studies")
    async def new_study() -> Json:
        links.make_room()
        return {"link": f"/study/{links.add(Study(materials, plan.trials, plan.seed, folder))}"}

    @app.get("/study/{token}")
    async def study_page(token: str) -> FileResponse:
        return FileResponse(FILES["study.html"])

    @app.get("/api/study/{token}")
    async def view(token: str) -> Json:
        return links.find(token, Study)[0].view()

    @app.post("/api/study/{token}/answer")
    async def answer(token: str, move: Move) -> Json:
        links.find(token, Study)[0].answer(move.version, move.word)
        return await view(token)


async def refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 422)
    if isinstance(error, OSError):
        return JSONResponse({"error": f"The game cannot be saved: {error.strerror}. Free some space."}, 507)
    return JSONResponse(
        {"error": str(error).encode(errors="replace").decode()}, 409 if isinstance(error, RefusedError) else 400
    )


def create_app(
    materials: Materials,
    folder: Path,
    study: StudyPlan | None = None,
    names: Collection[str] = (),
    is_public: bool = False,
) -> FastAPI:
    app, links = FastAPI(openapi_url=None), Links()
    app.state.links = links
    app.add_middleware(Guard, names=names, is_public=is_public)
    for kind in (PixoError, HTTPException, RequestValidationError, OSError):
        app.add_exception_handler(kind, refuse)

    @app.get("/")
    async def home() -> FileResponse:
        return FileResponse(FILES["study.html" if study else "lobby.html"])

    @app.get("/static/{name}")
    async def static(name: str) -> FileResponse:
        if name not in FILES:
            raise HTTPException(404, "There is no such file.")
        return FileResponse(FILES[name])

    if study:
        add_study_routes(app, materials, folder, links, study)
    else:
        add_game_routes(app, materials, folder, links)
    return app
