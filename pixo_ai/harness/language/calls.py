"""The paid calls of a comparison: how many are expected, how many have been made, and their cap."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pixo_ai.core.errors import PausedError
from pixo_ai.core.progress import Progress


class Meter:
    """Counts calls from any thread, shows their number, and refuses the one that would pass the cap."""

    def __init__(self, cap: int | None, progress: Progress) -> None:
        self.cap = cap
        self.progress = progress
        self.calls = 0
        self.lock = threading.Lock()

    def count(self) -> None:
        with self.lock:
            if self.calls == self.cap:
                raise PausedError(
                    f"this run has made the {self.cap:,} calls that max_calls allows. Go on with it, and it may make "
                    "as many more, or give a higher max_calls."
                )
            self.calls += 1
            self.progress(0, calls=self.calls)


_running: list[Meter] = []


@contextmanager
def metered(meter: Meter) -> Iterator[None]:
    _running.append(meter)
    try:
        yield
    finally:
        _running.remove(meter)


def count_call() -> None:
    """Count a paid call against the `max_calls` of the comparison that is running. Call it first, from any thread.

    Raises:
        PausedError: If the cap has been reached. Let it pass, and the run can be resumed.
    """
    for meter in _running:
        meter.count()


def forecast(expected: Mapping[str, float], cap: int | None) -> str:
    """What a run says before it pays for anything."""
    each = " and ".join(
        f"{name} will make about {float(f'{calls:.2g}'):,.0f} calls" for name, calls in expected.items()
    )
    limit = "Give max_calls=N to cap them." if cap is None else f"The run stops after {cap:,}."
    return (
        f"{each}, one for each decision. An answer that is asked for again adds one, and a cached one is free. {limit}"
    )
