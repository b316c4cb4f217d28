"""The server of a table or a study, and how it says no."""

from collections.abc import Collection
from pathlib import Path
from typing import cast

import jinja2
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response

from pixo_ai.core.errors import PixoError
from pixo_ai.play.materials import Materials
from pixo_ai.play.studies.participants import Participants
from pixo_ai.play.studies.routes import study_routes
from pixo_ai.play.studies.study import StudyPlan
from pixo_ai.play.table.games import Games
from pixo_ai.play.table.materials import BoardMaterials
from pixo_ai.play.table.routes import game_routes
from pixo_ai.play.tasks import TASKS
from pixo_ai.play.web.guard import Guard
from pixo_ai.play.web.refusals import DeadLinkError, FullError, RefusedError
from pixo_ai.play.web.static_files import FILES, static_file

STATUSES: dict[type, int] = {DeadLinkError: 404, RefusedError: 409, FullError: 429}
NO_PAGE = "This server has no such page. The link may be cut short, or be one of another game or study."


def explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, NO_PAGE if error.status_code == 404 else error.detail
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    if isinstance(error, OSError):
        return 507, f"That cannot be saved: {error.strerror}. Free some space on the server, and try again."
    return STATUSES.get(type(error), 400), str(error).encode(errors="replace").decode()


async def refuse(request: Request, error: Exception) -> Response:
    """A program is told why in JSON, and a browser that followed a link gets a page that leads to the lobby."""
    status, reason = explain(error)
    if request.url.path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"error": reason}, status)
    page = jinja2.Template(FILES["lost.html"].read_text("utf-8"), autoescape=True)
    return HTMLResponse(page.render(reason=reason, query=request.url.query and f"?{request.url.query}"), status)


def create_app(
    materials: Materials,
    folder: Path,
    study: StudyPlan | None = None,
    names: Collection[str] = (),
    is_public: bool = False,
) -> FastAPI:
    """The table, or a study, which goes on with whatever `folder` holds.

    Args:
        materials: The drawings, eyes and agents. Only the board game's can be played outside a study.
        folder: Where everything is saved.
        study: Serve this study in place of the table.
        names: The host names that it answers to, beside loopback.
        is_public: Whether it answers to any bare address too.
    """
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, names=names, is_public=is_public)
    for kind in (PixoError, HTTPException, RequestValidationError, OSError):
        app.add_exception_handler(kind, refuse)

    @app.get("/static/{name}")
    async def static(name: str) -> Response:
        if name not in FILES:
            raise HTTPException(404)
        return static_file(name)

    if study:
        app.state.links = Participants(TASKS[materials.task].study(materials, study, folder))
        app.include_router(study_routes(app.state.links))
    else:
        app.state.links = Games(cast(BoardMaterials, materials), folder)
        app.include_router(game_routes(app.state.links))
    return app
