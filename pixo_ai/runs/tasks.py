"""Find a task as any part is found, with the keys that it takes."""

import inspect
from collections.abc import Iterable
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, import_class, names_a_class, resolve_part
from pixo_ai.harness.options import Option, options_of
from pixo_ai.harness.task import DATA, Task

TASKS = {"board": "pixo_ai.tasks.board.task:Board", "reveal": "pixo_ai.tasks.reveal.task:Reveal"}
OWN = "own"  # the preset of any other task
OPTIONS = "options"  # the group of keys that holds its options, so that they clash with none of ours


def built_in_tasks() -> dict[str, type[Task]]:
    return {name: import_class(reference) for name, reference in TASKS.items()}


def task_part(spec: Any) -> Part:
    """A name, `module:Class`, a class, an object, or a function that makes one."""
    part = resolve_part("task", spec, TASKS)
    target = part.target
    if not (issubclass(target, Task) if isinstance(target, type) else part.is_definition or isinstance(target, Task)):
        raise not_a_task(part)
    return part


def not_a_task(part: Part) -> PixoError:
    return PixoError(f"{part.name} is not a task: derive it from pixo_ai.Task. See docs/tasks.md.")


def options_of_task(part: Part) -> dict[str, Option]:
    """Those that keys can set: none of an object, and none that its part has set."""
    if not part.is_definition:
        return {}
    options = options_of(part.target) if inspect.isfunction(part.target) else part.target.options()
    return {name: option for name, option in options.items() if name not in part.arguments}


def built_in_options() -> dict[str, Option]:
    """Of all our tasks. One that several have keeps the default of the first."""
    options: dict[str, Option] = {}
    for task in built_in_tasks().values():
        options |= {name: option for name, option in task.options().items() if name not in options}
    del options[DATA]
    return options


def own_keys(tasks: Iterable[Any], taken: Iterable[str]) -> dict[str, str]:
    """The key under `options` for each option of some tasks, unless the harness has `taken` its name."""
    reserved = {*taken, DATA} - built_in_options().keys()
    own = [task for task in tasks if names_a_class(task) or callable(task)]
    names = [name for task in own for name in options_of_task(task_part(task))]
    return {name: f"{OPTIONS}.{name}" for name in names if name not in reserved}
