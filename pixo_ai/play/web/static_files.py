"""The pages, scripts and styles, each with its own media type: what a machine guesses may be one that runs nothing."""

from pathlib import Path

from starlette.responses import Response

from pixo_ai.reports.pages import TEMPLATES
from pixo_ai.tasks.board.views.replay import BOARD_TEMPLATES

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
SHARED_WITH_REPLAYS = (TEMPLATES / "page.css", BOARD_TEMPLATES / "board.css", BOARD_TEMPLATES / "board.js")
FILES = {
    path.name: path
    for path in (*Path(__file__).with_name("static").iterdir(), *SHARED_WITH_REPLAYS)
    if path.suffix in MEDIA_TYPES
}


def static_file(name: str, status: int = 200) -> Response:
    return Response(FILES[name].read_bytes(), status, media_type=MEDIA_TYPES[FILES[name].suffix])
