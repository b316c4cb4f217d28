"""From what was asked for to a server that listens."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import uvicorn

from pixo_ai.core.errors import PixoError, check_choice, check_integer
from pixo_ai.core.run_folders import holding
from pixo_ai.eyes.loading import BEST_EYES
from pixo_ai.play.materials import Choices, Materials
from pixo_ai.play.server import create_app
from pixo_ai.play.studies.files import PARTICIPANTS, begun_study, study_folder
from pixo_ai.play.studies.study import StudyPlan
from pixo_ai.play.table.materials import BoardMaterials
from pixo_ai.play.table.warm_up import warm_up
from pixo_ai.play.tasks import TABLE_TASK, TASKS
from pixo_ai.play.web.guard import LOOPBACK

SERVED = "It is a server of the same study or table. Use that one or stop it, or give another --name or --out."


@dataclass(frozen=True)
class Address:
    """Where a server listens.

    Args:
        host: Any other than loopback lets other machines in.
        port: 0 takes any free one.
        other_names: More host names that browsers may reach it by.
    """

    host: str
    port: int
    other_names: Sequence[str] = ()

    @property
    def is_public(self) -> bool:
        return self.host not in LOOPBACK

    def listen(self) -> socket.socket:
        port = check_integer("--port", self.port, 0, 65535)
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, port), family=family)
        except OSError as error:
            raise PixoError(
                f"cannot listen on {self.host}, port {port}: {error.strerror}. Try another --port, or --port 0."
            ) from None

    def url(self, listener: socket.socket) -> str:
        """What a browser on this machine opens."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        if ":" in host:
            host = f"[{host}]"
        return f"http://{host}:{listener.getsockname()[1]}/"


@dataclass(frozen=True)
class Hosted:
    """A server that is ready to run."""

    url: str
    folder: Path  # where it saves
    notice: str | None  # that its drawings are generated
    notes: list[str]  # for whoever started it
    server: uvicorn.Server
    listener: socket.socket

    def run(self) -> None:
        """Serve until Ctrl-C."""
        self.server.run([self.listener])


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Make a folder. A refusal leaves none behind that is new and empty."""
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except PixoError:
        with suppress(OSError):
            for path in new:
                path.rmdir()
        raise


@contextmanager
def hosting(choices: Choices, study: StudyPlan | None, out: Path, address: Address) -> Iterator[Hosted]:
    """Take the folder and the port, which fails at once if either is in use, and then load all that is served.

    Args:
        choices: The task, drawings, eyes and agents.
        study: Serve this study in place of the table.
        out: Where everything is saved.
        address: Where to listen.
    """
    folder = study_folder(out, study.name) if study else out
    # A second server would write what it remembers over what the first has saved.
    own = folder / (PARTICIPANTS if study else "games")
    with _made(own), holding(own, SERVED), address.listen() as listener:
        materials = materials_for(choices, study, out)
        if not study:
            warm_up(cast(BoardMaterials, materials))
        app = create_app(materials, out, study, [address.host, *address.other_names], address.is_public)
        notes = []
        if address.is_public:
            notes.append("other machines can reach this server, and its traffic is not encrypted.")
        if study and not choices.eyes and materials.eyes not in (None, BEST_EYES):
            notes.append(f"this study goes on with the eyes that it began with, {materials.eyes}.")
        if study and not study.name:
            notes.append("give this study a --name, and it has a folder of its own.")
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False, proxy_headers=False))
        yield Hosted(address.url(listener), folder, materials.notice, notes, server, listener)


def materials_for(choices: Choices, study: StudyPlan | None, out: Path) -> Materials:
    """What was chosen. The rest is the default, or what the study in `out` was begun with."""
    task = check_choice("task", TABLE_TASK if choices.task is None else choices.task, TASKS)
    begun = None
    if study:
        begun = begun_study(out, study.name, task=task, given=list(study.given), seed=study.seed, trials=study.trials)
    elif task != TABLE_TASK:
        raise PixoError(f"people play --task {task} in a study. Add --study.")
    return TASKS[task].materials.of(choices, begun)
