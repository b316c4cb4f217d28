"""The decisions a second of `make run`: on two cores, on one, and beside a busy process."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from pixo_ai.harness.evaluator import torch_threads
from pixo_ai.harness.task import TRAIN
from pixo_ai.harness.timing import Figure, Work, figure, rates
from pixo_ai.learning.training import training_of
from pixo_ai.runs.comparing import task_of
from pixo_ai.runs.job import Job
from pixo_ai.runs.training import training_config

OVERRIDES = ("device=cpu",)
# It ends by itself if the benchmark is killed.
SPIN = "import os\nparent = os.getppid()\nprint(flush=True)\nwhile os.getppid() == parent: sum(range(10**6))"


@contextmanager
def busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-I", "-S", "-c", SPIN], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            process.stdout.readline()
            yield
        finally:
            process.kill()


def training(seconds: float) -> Iterator[Figure]:
    job = Job.from_overrides("train", OVERRIDES)
    task = task_of(job).on(TRAIN)
    config = training_config(job)
    run = training_of(config, task)
    batches = count()

    def with_threads(threads: int) -> Work:
        def one_batch() -> int:
            with torch_threads(threads):
                return run.learn(next(batches), config.steps // 2)[0]

        return one_batch

    def beside_a_busy_process() -> int:
        with busy_process():
            return with_threads(2)()

    two, one, disturbed = rates(seconds, with_threads(2), with_threads(1), beside_a_busy_process)
    yield figure("Training, threads=2", "decisions/s", two, "one thread", one)
    yield figure("The same beside a busy process", "decisions/s", disturbed, "idle", two)
