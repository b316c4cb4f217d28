"""Run a tournament's pieces in this process, in local ones, or on a Ray cluster."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.harness.processes import in_processes


def _in_folder(folder: str, work: Callable[[Any], Any], piece: Any) -> Any:
    """A user's module and run folders are found from the working folder, which a cluster's nodes must share."""
    if os.path.isdir(folder):
        os.chdir(folder)
    return work(piece)


def _on_ray(work: Callable[[Any], Any], pieces: Sequence[Any], address: str) -> Iterator[Any]:
    try:
        import ray
    except ImportError:
        raise PixoError('ray= needs Ray. Run `pip install ".[ray]"` in your clone of pixo-ai.') from None
    is_ours = not ray.is_initialized()
    try:
        if is_ours:
            ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
        remote = ray.remote(_in_folder)
        for running in [remote.remote(os.getcwd(), work, piece) for piece in pieces]:
            yield ray.get(running)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ConnectionError:
        raise PixoError(f"no Ray cluster answers at {address}. Start one with `ray start --head`.") from None
    finally:
        if is_ours:
            ray.shutdown()


def spread(
    work: Callable[[Any], Any], pieces: Sequence[Any], workers: int = 1, ray: str | None = None
) -> Iterator[Any]:
    """The result of each piece, in order.

    Args:
        work: What to do with one piece. It and the pieces may be defined in a script or a notebook.
        pieces: The inputs, which must not depend on each other.
        workers: How many local processes to use; with 1, the work is done in this one.
        ray: The address of a Ray cluster to use instead.
    """
    if ray:
        yield from _on_ray(work, pieces, ray)
    elif check_integer("workers", workers, 1, 1024) == 1:
        yield from map(work, pieces)
    else:
        yield from in_processes(work, pieces, workers)
