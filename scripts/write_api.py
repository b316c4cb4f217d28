"""Write `docs/api.md` from the docstrings of the public names. A test fails if it is out of date."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from enum import Enum
from typing import Any

import pixo_ai
from pixo_ai.core.paths import shipped
from pixo_ai.harness.agents import TaskDecisions
from pixo_ai.tasks.board.envs.gymnasium_envs import PixoEnv, PixoVectorEnv
from pixo_ai.tasks.reveal.envs import PixoRevealEnv, PixoRevealVectorEnv

INTRODUCTION = """# API reference

This page is generated from the docstrings by `python scripts/write_api.py`, and `help()` shows the same text. These
names, the environments and the commands are the public interface. The [glossary](glossary.md) explains our words.
"""
SECTIONS = {
    "Experiments": [
        "train",
        "compare",
        "score",
        "reveal",
        "report",
        "load_run",
        "Run",
        "Tournament",
        "across_seeds",
        "watch",
    ],
    "Agents": [
        "load_agent",
        "LoadedAgent",
        "Agent",
        "Decisions",
        "Briefing",
        "FunctionAgent",
        "Action",
        "Phase",
        "Rules",
        "named",
    ],
    "Tasks": [
        "Task",
        "Episodes",
        "Turns",
        "GymnasiumTask",
        "TaskEnv",
        "TaskVectorEnv",
        "TaskReporter",
        "Transitions",
        "check_task",
    ],
    "Language models": ["ChatAgent", "Question", "Transcript", "count_call", "Narrator"],
    "Algorithms": ["Algorithm", "Experience", "masked_log_softmax"],
    "Drawings and eyes": ["read_drawings", "sheets", "load_classifier", "load_deck", "Deck", "load_hand"],
    "Errors": ["PixoError", "PausedError", "PixoWarning"],
}
ENVIRONMENTS = {
    'gymnasium.make("pixo_ai:Pixo-v0")': PixoEnv,
    'gymnasium.make_vec("pixo_ai:Pixo-v0")': PixoVectorEnv,
    "pixo_ai.pixo_v0.env()": pixo_ai.pixo_v0.env,
    'gymnasium.make("pixo_ai:PixoReveal-v0")': PixoRevealEnv,
    'gymnasium.make_vec("pixo_ai:PixoReveal-v0")': PixoRevealVectorEnv,
}
SHOWN_BASES = (TaskDecisions,)
HEADING = re.compile(r"(Args|Attributes|Returns|Yields|Raises|Example):\n")


def parameters_of(thing: Any) -> list[inspect.Parameter]:
    if isinstance(thing, type) and (issubclass(thing, Enum | Exception) or thing.__init__ is object.__init__):
        return []
    return [one for one in inspect.signature(thing).parameters.values() if one.name not in ("self", "cls")]


def signature(name: str, thing: Any) -> str:
    """Without annotations, whose text differs between versions of Python."""
    bare = [one.replace(annotation=inspect.Parameter.empty) for one in parameters_of(thing)]
    return f"{name}{inspect.Signature(bare)}" if bare or not isinstance(thing, type) else name


def paragraphs(thing: Any) -> Iterator[str]:
    for block in re.split(r"\n\n(?=\S)", inspect.getdoc(thing) or ""):
        heading = HEADING.match(block)
        body = textwrap.dedent(block[heading.end() :]) if heading else block
        if not heading:
            yield body
        elif heading[1] == "Example":
            yield f"```pycon\n{body}\n```"
        elif heading[1] in ("Args", "Attributes", "Raises"):
            entries = re.findall(r"^(\S[^:]*): (.*(?:\n .*)*)", body, re.MULTILINE)
            title = {"Args": "Argument", "Attributes": "Attribute"}.get(heading[1], heading[1])
            rows = [f"| `{name}` | {' '.join(text.split()).replace('|', '&#124;')} |" for name, text in entries]
            yield "\n".join([f"| {title} | |", "|---|---|", *rows])
        else:
            yield f"**{heading[1]}:** {body}"


def members(kind: Any) -> dict[str, Any]:
    """The methods and properties that a class documents, with those of any base of ours that is not public."""
    bases = [base for base in getattr(kind, "__mro__", ())[::-1] if base is kind or base in SHOWN_BASES]
    found = {name: getattr(kind, name) for base in bases for name in vars(base) if not name.startswith("_")}
    return {
        name: member
        for name, member in found.items()
        if (inspect.isfunction(member) or inspect.ismethod(member) or inspect.isdatadescriptor(member))
        and member.__doc__
    }


def public_things() -> dict[str, dict[str, Any]]:
    things = {title: {name: getattr(pixo_ai, name) for name in names} for title, names in SECTIONS.items()}
    return things | {"Plots": {f"plots.{name}": getattr(pixo_ai.plots, name) for name in pixo_ai.plots.__all__}}


def page() -> str:
    blocks = [INTRODUCTION.strip()]
    for title, things in public_things().items():
        blocks.append(f"## {title}")
        for name, thing in things.items():
            blocks += [f"### {name}", f"`pixo_ai.{signature(name, thing)}`", *paragraphs(thing)]
            for key, member in members(thing).items():
                shown = signature(key, member) if inspect.isroutine(member) else key
                blocks += [f"#### `{name}.{shown}`", *paragraphs(member)]
    blocks += ["## Environments", "[Their page](environment.md) lists the arguments and the spaces, as `help()` does."]
    blocks.append("\n".join(f"- `{call}`: {next(paragraphs(kind))}" for call, kind in ENVIRONMENTS.items()))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    shipped("docs/api.md").write_text(page(), encoding="utf-8")
