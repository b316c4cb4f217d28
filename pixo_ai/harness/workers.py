"""Run an evaluation's pieces in this process, in local ones, or on a Ray cluster."""

import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pixo_ai.core.errors import PixoError, check_integer

MAX_WORKERS = 1024


def _start_worker(lifeline: Any) -> None:
    """Joblib's workers outlive a parent that is killed, so ours end when its end of the pipe `lifeline` closes."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is left to the parent
    os.dup2(2, 1)  # what an agent prints must not land in the command's JSON
    del os.environ["PYTHONSAFEPATH"]


def _in_worker(work: Callable[[Any], Any], piece: Any) -> Any:
    """An error goes to the parent as it is, unless it would end the parent or could not be made again there."""
    from joblib.externals.loky.backend.reduction import dumps

    try:
        return work(piece)
    except BaseException as error:
        can_travel = False
        with suppress(Exception):
            can_travel = isinstance(pickle.loads(dumps(error)), Exception)
        if can_travel:
            raise
        raise PixoError(f"a worker raised {error!r}. Try workers=1.") from error
    finally:
        sys.stdout.flush()


def _in_processes(work: Callable[[Any], Any], pieces: Sequence[Any], workers: int) -> Iterator[Any]:
    """With joblib's executor, which sends classes of a script or notebook by value and never runs the script again.

    `joblib.Parallel` would keep its workers for the next call, with their old modules, globals and working folder.
    """
    from multiprocessing import Pipe, current_process

    from joblib.externals import loky
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    if current_process().daemon:  # as in a multiprocessing.Pool, whose workers may have no children
        yield from map(work, pieces)
        return
    # It replaces a worker whose memory has grown, as by importing torch, and loses no work by that.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given to the executor")
    lifeline, held = Pipe(duplex=False)
    environment = {"PYTHONSAFEPATH": "1"}  # else a user's random.py would be imported as a worker starts
    executor = loky.ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(lifeline,), env=environment)
    is_finished = False
    with lifeline, held:
        try:
            due = deque(executor.submit(_in_worker, work, piece) for piece in pieces)
            while due:
                yield due.popleft().result()
            is_finished = True
        except TerminatedWorkerError as error:
            raise PixoError("a worker died, perhaps for want of memory. Try fewer workers, or workers=1.") from error
        except (pickle.PicklingError, loky.BrokenProcessPool) as error:
            reason = str(error.__cause__ or error).strip('"\n').rpartition("\n")[-1]
            raise PixoError(
                f"an agent, its eyes or its result cannot be sent between workers ({reason}). Name it as module:Class, "
                "or use workers=1."
            ) from error
        finally:
            executor.shutdown(kill_workers=not is_finished)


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
    elif check_integer("workers", workers, 1, MAX_WORKERS) == 1:
        yield from map(work, pieces)
    elif pieces:
        yield from _in_processes(work, pieces, min(workers, len(pieces)))
