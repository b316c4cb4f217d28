"""`pixo play`."""

import webbrowser
from argparse import Namespace
from collections.abc import Iterable
from threading import Thread
from typing import Any

from pixo_ai.cli.terminal import say
from pixo_ai.core.errors import PixoError
from pixo_ai.core.text import read_text
from pixo_ai.drawings.source import Source
from pixo_ai.play.hosting import Address, hosting
from pixo_ai.play.materials import Choices
from pixo_ai.play.studies.study import StudyPlan

STUDY_OPTIONS = ("name", "instructions", "consent", "completion_code", "code_key")
TASK_OPTIONS = ("pattern", "cost", "budget")


def given_of(options: Namespace, keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(options, key)) is not None}


def study_plan(options: Namespace) -> StudyPlan | None:
    given = given_of(options, STUDY_OPTIONS)
    if not options.study:
        if given:
            raise PixoError(f"--{next(iter(given)).replace('_', '-')} is for a study. Add --study, or leave it out.")
        return None
    texts = {key: read_text(given[key]).strip() for key in ("instructions", "consent") if key in given}
    named = tuple(key for key in ("data", "eyes") if getattr(options, key))
    return StudyPlan(options.trials, options.seed, **(given | texts), given=named)


def choices_of(options: Namespace) -> Choices:
    source = Source.of(options.data) if options.data else None
    return Choices(options.task, given_of(options, TASK_OPTIONS), source, options.eyes, options.agent)


def play(options: Namespace) -> None:
    study = study_plan(options)
    address = Address(options.host, options.port, options.allow_host)
    with hosting(choices_of(options), study, options.out, address) as hosted:
        if hosted.notice:
            say(hosted.notice)
        for note in hosted.notes:
            say(f"note: {note}", error=True)
        say(f"Open {hosted.url} Everything is saved in {hosted.folder}. Ctrl-C stops the server.")
        if not options.no_browser:
            Thread(target=webbrowser.open, args=(hosted.url,), daemon=True).start()
        hosted.run()
