"""The routes of a study. Those that write run in worker threads, so that nobody waits for another's disk."""

from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from pixo_ai.play.studies.participants import Participants
from pixo_ai.play.web.bodies import Move, NewParticipant, Typed
from pixo_ai.play.web.static_files import static_file


def study_routes(participants: Participants) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    @routes.get("/study/{token}")
    async def study_page() -> Response:
        return static_file("study.html")

    @routes.get("/api/lobby")
    async def lobby() -> dict[str, Any]:
        return participants.study.lobby()

    @routes.post("/api/studies")
    def enrol(wish: NewParticipant | None = None) -> dict[str, Any]:
        wish = wish or NewParticipant()
        return {"link": f"/study/{participants.enrol(wish.token, wish.code, wish.consent, wish.shown)}"}

    @routes.get("/api/study/{token}")
    def view(token: str) -> dict[str, Any]:
        return participants.find(token).view()

    @routes.get("/api/study/{token}/words")
    def words(token: str, typed: Typed) -> list[str]:
        return participants.find(token).study.materials.vocabulary.search(typed)

    @routes.post("/api/study/{token}/answer")
    def answer(token: str, move: Move) -> dict[str, Any]:
        participants.find(token).answer(move.version, move.word, move.action)
        return view(token)

    return routes
