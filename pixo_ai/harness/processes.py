"""Local worker processes that never outlive their parent.

Work travels by cloudpickle and the parent's script is never run again, so a class from a notebook, or from a script
without a `__main__` guard, works. The standard library's pools offer neither, and cannot end a worker that hangs.
"""

import json
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from pixo_ai.core.errors import PixoError

# Ctrl-C is left to the parent. The pipes are set aside before anything is imported that could print or read.
START = """
import json, os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:] = json.loads(sys.argv.pop())
from pixo_ai.harness.processes import serve
serve(requests, answers)
"""


class WorkerError(Exception):
    """The traceback of an error in a worker, as text."""


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "big") + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8), "big")
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message


def serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """A worker's life: it answers requests, and ends as soon as the parent's end of the pipe closes."""
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                waiting.put(_receive(requests))
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            answer = _answer(waiting.get())
            sys.stdout.flush()
            _send(answers, answer)
    os._exit(1)


def _answer(request: bytes) -> bytes:
    """A result and no traceback, or an error and its traceback."""
    try:
        work, piece = pickle.loads(request)
        return cloudpickle.dumps((work(piece), None))
    except BaseException as error:
        if isinstance(error, Exception):
            with suppress(Exception):
                answer = cloudpickle.dumps((error, traceback.format_exc()))
                pickle.loads(answer)  # some errors cannot be made again from their arguments
                return answer
        return pickle.dumps((PixoError(f"a worker raised {error!r}. Try workers=1."), traceback.format_exc()))


def _ask(worker: "subprocess.Popen[bytes]", work: Callable[[Any], Any], piece: Any) -> Any:
    assert worker.stdin and worker.stdout
    try:
        request = cloudpickle.dumps((work, piece))
    except Exception as error:
        raise PixoError(
            f"an agent or its eyes cannot be sent to a worker: {error}. Name it as module:Class, or use workers=1."
        ) from error
    try:
        _send(worker.stdin, request)
        result, trace = pickle.loads(_receive(worker.stdout))
    except (EOFError, BrokenPipeError):
        raise PixoError(
            f"a worker died with status {worker.wait()}, perhaps for want of memory. Try fewer workers, or workers=1."
        ) from None
    if trace:
        raise result from WorkerError(trace)
    return result


def in_processes(work: Callable[[Any], Any], pieces: Sequence[Any], workers: int) -> Iterator[Any]:
    """`work(piece)` for each piece, in order. The workers are killed when this ends, however it ends."""
    results: list[Future[Any]] = [Future() for _ in pieces]
    due: queue.SimpleQueue[int] = queue.SimpleQueue()
    for number in range(len(pieces)):
        due.put(number)

    def keep_busy(worker: "subprocess.Popen[bytes]") -> None:
        with suppress(queue.Empty, BrokenPipeError), worker:
            while True:
                number = due.get_nowait()
                try:
                    results[number].set_result(_ask(worker, work, pieces[number]))
                except BaseException as error:
                    results[number].set_exception(error)
                    return

    command = [sys.executable, "-P", "-c", START, json.dumps(list(map(str, sys.path)))]
    started: list[subprocess.Popen[bytes]] = []
    try:
        for _ in range(min(workers, len(pieces))):
            started.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            threading.Thread(target=keep_busy, args=(started[-1],), daemon=True).start()
        for result in results:
            yield result.result()
    finally:
        for worker in started:
            worker.kill()
        for worker in started:
            worker.wait()
