"""The routes of the table. All that touches a game runs in a worker thread, so that no game holds up another."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Query
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse, Response

from pixo_ai.play.table.ending import gallery, replay_page
from pixo_ai.play.table.games import Games
from pixo_ai.play.table.hints import hint_for
from pixo_ai.play.table.seat_view import choice_of, introduction, seat_view
from pixo_ai.play.table.sitting import Sitting
from pixo_ai.play.web.bodies import Drawn, Move, NewGame, Typed
from pixo_ai.play.web.static_files import static_file

Json = dict[str, Any]
# The seconds for which a view waits on agents that are due. Our pages ask for next to none, and poll.
LONGEST_WAIT = 120.0
Wait = Annotated[float, Query(ge=0, le=LONGEST_WAIT)]
# A replay is one file, with its script and styles inside.
REPLAY_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; frame-ancestors 'none'"
)


def game_routes(games: Games) -> APIRouter:
    routes = APIRouter()
    materials = games.materials

    @contextmanager
    def seated(token: str) -> Iterator[tuple[Sitting, int]]:
        sitting, seat = games.find(token)
        with sitting.lock:
            sitting.save()
            yield sitting, seat

    def wake_agents(token: str) -> bool:
        return games.hosting(token)[0].wake_agents(games.find(token)[0])

    def view_now(token: str, seen: int | None) -> Json:
        with seated(token) as (sitting, seat):
            return {"stamp": seen} if seen == sitting.stamp else seat_view(sitting, seat)

    @routes.get("/")
    async def lobby_page() -> Response:
        return static_file("lobby.html")

    @routes.get("/api/lobby")
    async def lobby() -> Json:
        return {
            "agents": materials.agents,
            "privileged": materials.privileged,
            "notice": materials.notice,
            "notes": {name: materials.note_on(name) for name in materials.agents},
        }

    @routes.post("/api/games")
    def new_game(wish: NewGame) -> Json:
        tokens = games.deal(wish.seats, wish.pace)
        return {"links": [{"seat": seat, "link": f"/seat/{token}"} for seat, token in tokens.items()]}

    @routes.get("/seat/{token}")
    async def seat_page(token: str) -> Response:
        return static_file("table.html")

    @routes.get("/seat/{token}/replay")
    def replay(token: str) -> Response:
        with seated(token) as (sitting, seat):
            page = replay_page(sitting, seat).encode(errors="replace")
        return HTMLResponse(page, headers={"Content-Security-Policy": REPLAY_POLICY})

    @routes.get("/api/seat/{token}/table")
    def table(token: str) -> Json:
        return introduction(*games.find(token))

    @routes.get("/api/seat/{token}")
    async def view(token: str, wait: Wait = LONGEST_WAIT, seen: int | None = None) -> Json:
        """With the stamp of a view that is still the latest as `seen`, the answer holds that stamp alone."""
        deadline = time.monotonic() + wait
        pause = 0.002
        while await run_in_threadpool(wake_agents, token) and time.monotonic() < deadline:
            await asyncio.sleep(pause := min(1.5 * pause, 0.1))
        return await run_in_threadpool(view_now, token, seen)

    @routes.post("/api/seat/{token}/move")
    async def move(token: str, move: Move, wait: Wait = LONGEST_WAIT) -> Json:
        def play() -> None:
            with seated(token) as (sitting, seat):
                sitting.move(seat, move.version, move.action, move.word)

        await run_in_threadpool(play)
        return await view(token, wait)

    @routes.post("/api/seat/{token}/drawing")
    async def drawing(token: str, drawn: Drawn, wait: Wait = LONGEST_WAIT) -> Json:
        def hand_in() -> None:
            with seated(token) as (sitting, seat):
                sitting.draw(seat, drawn.number, drawn.strokes)

        await run_in_threadpool(hand_in)
        return await view(token, wait)

    @routes.get("/api/seat/{token}/words")
    def words(token: str, typed: Typed) -> list[str]:
        return games.find(token)[0].materials.vocabulary.search(typed)

    @routes.get("/api/seat/{token}/hint")
    def hint(token: str) -> Json:
        with seated(token) as (sitting, seat):
            action, word = hint_for(sitting, seat)
            return choice_of(sitting, seat, action) | {"word": word}

    @routes.get("/api/seat/{token}/ending")
    def ending(token: str) -> Json:
        with seated(token) as (sitting, seat):
            return gallery(sitting, seat)

    return routes
