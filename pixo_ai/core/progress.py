"""Progress bars for long work. They show on a terminal and stay silent elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(description: str, total: float, done: int = 0) -> Iterator[Callable[[float], None]]:
    """Yield a function that moves the bar on by an amount."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bars:
        task = bars.add_task(escape(description), total=total, completed=done)
        yield lambda amount: bars.advance(task, amount)
