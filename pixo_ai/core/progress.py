"""The progress of long work: a bar on a terminal, and elsewhere, as in a cluster's log, a line now and then."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

LINE_SECONDS = 30


class Progress:
    """Call it to move on by an amount, and to give the latest figures by their names."""

    def __init__(self, description: str, total: float, done: float) -> None:
        self.description = description
        self.total = total
        self.done = done
        self.done_before = done
        self.started = time.monotonic()
        self.figures: dict[str, float] = {}

    def __call__(self, amount: float, **figures: float) -> None:
        self.done += amount
        self.figures = self.figures | figures  # a new dict, since another thread reads it

    def line(self) -> str:
        """The step, the latest figures and the time left."""
        parts = [f"{self.description}: {self.done:,.0f} of {self.total:,.0f}"]
        parts += [f"{name} {value:{',' if type(value) is int else '.4g'}}" for name, value in self.figures.items()]
        if self.done_before < self.done < self.total:
            seconds_each = (time.monotonic() - self.started) / (self.done - self.done_before)
            parts.append(f"about {timedelta(seconds=round(seconds_each * (self.total - self.done)))} left")
        return ", ".join(parts)


@contextmanager
def _lines(state: Progress) -> Iterator[None]:
    """From a thread, since one step may take minutes."""
    is_over = threading.Event()

    def report() -> None:
        while not is_over.wait(LINE_SECONDS):
            print(state.line(), file=sys.stderr, flush=True)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


@contextmanager
def _bar(state: Progress) -> Iterator[None]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.text import Text

    def picture() -> Group:
        return Group(Text(state.line()), ProgressBar(state.total, state.done, width=40))

    with Live(console=Console(stderr=True), get_renderable=picture, transient=True, refresh_per_second=4):
        yield


@contextmanager
def progress(description: str, total: float, done: int = 0) -> Iterator[Progress]:
    """Show the progress of the work in a block.

    Args:
        description: Of the work.
        total: Its steps.
        done: Those that an earlier run has made.
    """
    state = Progress(description, total, done)
    with _bar(state) if sys.stderr.isatty() else _lines(state):
        yield state
