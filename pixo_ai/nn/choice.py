"""The device that a command was given, for the eyes and hands that its work loads. It needs no torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pixo_ai.core.errors import check_device

_chosen = ContextVar("device", default="cpu")


def chosen_device() -> str:
    return _chosen.get()


@contextmanager
def using_device(name: str) -> Iterator[None]:
    """A device that is named and absent is an error, even if all that the work needs turns out to be cached."""
    if check_device(name) not in ("auto", "cpu"):
        from pixo_ai.nn.devices import pick_device

        pick_device(name)
    before = _chosen.set(name)
    try:
        yield
    finally:
        _chosen.reset(before)
