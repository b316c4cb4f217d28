"""A comparison in any task, on its own or at the end of a training."""

import copy
from dataclasses import fields, replace
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import Part, remember_part, resolve_part
from pixo_ai.drawings.reader import Reader
from pixo_ai.drawings.source import EMBEDDED
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.harness.entrants import Entrant, entrants_of
from pixo_ai.harness.evaluator import Evaluation, Schedule, evaluate
from pixo_ai.harness.options import AGENTS, PART
from pixo_ai.harness.results import Comparison, Row
from pixo_ai.harness.returns import ReturnsEvaluation
from pixo_ai.harness.task import DATA, Task, baselines_of, seam_of
from pixo_ai.learning.roster import roster_of
from pixo_ai.reports.task_reporter import TaskReporter
from pixo_ai.runs.job import Job
from pixo_ai.runs.run import Run
from pixo_ai.runs.tasks import OPTIONS, TASKS, not_a_task, options_of_task

UNFINISHED = "unfinished"  # the folder of a run in which its pieces wait


def _arguments(job: Job, part: Part) -> dict[str, Any]:
    """A task's options, as the config has them. Ours lie at its top, and a user's in their own group."""
    options = options_of_task(part)
    takes_data = options.pop(DATA, None) and job.source.name != EMBEDDED
    if not part.is_built_in:
        drawings = {DATA: [drawing.lightened() for drawing in Reader(job.source)]} if takes_data else {}
        return drawings | job.config[OPTIONS]
    readers = {AGENTS: job.agents, PART: job.part, None: job.value}
    return {DATA: job.source} | {
        key: readers[option.names](key) for key, option in options.items() if not job.is_left_alone(key)
    }


def task_of(job: Job) -> Task:
    """On the split that results are reported on."""
    part = job.task
    assert part
    task = replace(part, arguments={**part.arguments, **_arguments(job, part)}).build()
    if not isinstance(task, Task):
        raise not_a_task(part)
    if task.name in TASKS and not part.is_built_in:
        raise PixoError(f"{task.name} is the name of one of our tasks. Give {part.name} another.")
    task = task.on(job.config["data"]["split"])
    job.adjust(dict(task.adjusted))
    if not part.is_built_in:
        # Written out, so that a run with a default and one that gives the same value are seeds of one experiment.
        usual = {name: option.default for name, option in options_of_task(part).items() if name != DATA}
        plain = {name: value for name, value in usual.items() if isinstance(value, bool | int | float | str)}
        job.config[OPTIONS] = plain | job.config[OPTIONS]
    return task


def entrants(job: Job, key: str, task: Task) -> list[Entrant]:
    """Those that a key names, or else all the task's."""
    named = list(baselines_of(task)) if job.value(key) is None else job.agents(key)
    return entrants_of(named, roster_of(task).load)


def _spare(job: Job, evaluation: Evaluation) -> None:
    """Pay only for what was asked, and keep all that is paid for. The config says so, for a resumed run to read."""
    unasked = [key for key in evaluation.when_costly if job.is_left_alone(key) or key in job.adjusted]
    if changes := {key: evaluation.when_costly[key] for key in unasked}:
        job.adjust(copy.deepcopy(changes))
        evaluation.change(changes)


def evaluation_of(job: Job, task: Task, agents: list[Entrant]) -> Evaluation:
    schedule = Schedule(**{field.name: job.config[field.name] for field in fields(Schedule)})
    evaluation = seam_of(task, "evaluation", ReturnsEvaluation)(task, agents, schedule)
    if evaluation.introduction.is_costly:
        _spare(job, evaluation)
    if job.task and not job.task.is_built_in:
        described = job.task.described()
        evaluation.introduction.parts["task"] = described
        evaluation.introduction.hashes["task"] = described["hash"]
        if DATA in options_of_task(job.task) and job.source.name != EMBEDDED:
            evaluation.introduction.hashes[DATA] = drawings_of(job.source, f"task={task.name}").hash
    return evaluation


def own_reporter(task: Task) -> Row:
    """What results must say of a user's reporter, so that it is found again."""
    if task.reporter is None or task.name in TASKS:
        return {}
    kind = seam_of(task, "reporter", TaskReporter)
    if not (isinstance(kind, type) and issubclass(kind, TaskReporter)):
        raise PixoError(f"the reporter of {task.name} must be a subclass of pixo_ai.TaskReporter.")
    return {"reporter": remember_part(resolve_part("reporter", kind))}


def _evaluation(job: Job) -> Evaluation:
    task = task_of(job)
    return evaluation_of(job, task, entrants(job, "agents", task))


def _into_folder(job: Job) -> tuple[Comparison, Run]:
    evaluation = _evaluation(job)
    reporter = own_reporter(evaluation.task)
    with job.opened(evaluation.introduction.hashes, evaluation.introduction.parts) as folder:
        comparison = evaluate(evaluation, folder / UNFINISHED)
        comparison.write(folder)
        return comparison, job.finish(comparison.results() | reporter)


def compare(job: Job) -> Comparison:
    """It writes a run folder only if it is given one."""
    has_folder = job.config["out"] is not None or job.config["resume"]
    return _into_folder(job)[0] if has_folder else evaluate(_evaluation(job))


def work(job: Job) -> Run:
    return _into_folder(job)[1]
