"""`pixo play`."""

import socket
import webbrowser
from argparse import Namespace
from threading import Thread

import uvicorn

from pixo_ai.cli.terminal import say
from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.core.run_folders import holding
from pixo_ai.core.text import read_text
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.loading import BEST_EYES
from pixo_ai.play.defaults import begun_study, default_source
from pixo_ai.play.server import create_app
from pixo_ai.play.studies.files import PARTICIPANTS
from pixo_ai.play.studies.reveal import SoloMaterials
from pixo_ai.play.studies.study import StudyPlan
from pixo_ai.play.table.materials import Materials
from pixo_ai.play.table.warm_up import warm_up
from pixo_ai.play.web.guard import LOOPBACK
from pixo_ai.tasks.reveal.rules import BOARD, RevealRules

STUDY_OPTIONS = ("name", "instructions", "consent", "completion_code", "code_key")
SERVED = "It is a server of the same study or table. Use that one or stop it, or give another --name or --out."
SOLO_OPTIONS = ("pattern", "cost", "budget")


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, check_integer("--port", port, 0, 65535)), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise PixoError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Try another --port, or --port 0."
        ) from None


def study_plan(options: Namespace) -> StudyPlan | None:
    given = {key: value for key in STUDY_OPTIONS if (value := getattr(options, key, None)) is not None}
    if not options.study:
        if given:
            raise PixoError(f"--{next(iter(given)).replace('_', '-')} is for a study. Add --study, or leave it out.")
        return None
    texts = {key: read_text(given[key]).strip() for key in ("instructions", "consent") if key in given}
    named = tuple(key for key in ("data", "eyes") if getattr(options, key))
    return StudyPlan(options.trials, options.seed, **(given | texts), given=named)


def materials_of(options: Namespace, study: StudyPlan | None) -> Materials | SoloMaterials:
    source = Source.of(options.data) if options.data else None
    task, begun = getattr(options, "task", BOARD), None
    if study:
        alike = {"given": list(study.given), "seed": study.seed, "trials": study.trials}
        begun = begun_study(options.out, study.name, task=None if task == BOARD else task, **alike)
    terms = {key: value for key in SOLO_OPTIONS if (value := getattr(options, key, None)) is not None}
    if task == BOARD:
        if terms:
            raise PixoError(
                f"--{next(iter(terms))} is for the task of one drawing. Add --task reveal, or leave it out."
            )
        return Materials(source, options.eyes, options.agent, begun)
    if not study:
        raise PixoError("people play --task reveal in a study. Add --study.")
    return SoloMaterials(source or default_source(begun), RevealRules.of(**terms), options.eyes, options.agent)


def play(options: Namespace) -> None:
    study = study_plan(options)
    # A second server would write what it remembers over what the first has saved.
    own = study.folder_in(options.out) / PARTICIPANTS if study else options.out / "games"
    own.mkdir(parents=True, exist_ok=True)
    with holding(own, SERVED), listen(options.host, options.port) as listener:
        materials = materials_of(options, study)
        if study and materials.split != "play_test":
            raise PixoError(
                f"a study shows drawings of play_test, and {materials.source.name} has too few. Give more data."
            )
        if not study and isinstance(materials, Materials):
            warm_up(materials)
        is_public = options.host not in LOOPBACK
        app = create_app(materials, options.out, study, [options.host, *options.allow_host], is_public)
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        if is_public:
            say("note: other machines can reach this server, and its traffic is not encrypted.", error=True)
        if materials.notice:
            say(materials.notice)
        if study and not options.eyes and isinstance(materials, Materials) and materials.eyes != BEST_EYES:
            say(f"note: this study goes on with the eyes that it began with, {materials.eyes}.", error=True)
        if study and not study.name:
            say("note: give this study a --name, and it has a folder of its own.", error=True)
        folder = app.state.links.study.folder if study else options.out
        say(f"Open {address} Everything is saved in {folder}. Ctrl-C stops the server.")
        if not options.no_browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False, proxy_headers=False)).run(
            [listener]
        )
