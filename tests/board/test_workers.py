import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from pixo_ai import PixoError, compare
from pixo_ai.core.paths import shipped
from pixo_ai.harness.workers import spread

ENVIRONMENT = os.environ | {"PYTHONPATH": str(shipped(""))}
HANGING = """
import fcntl, os, pathlib, time
class Agent:
    def act(self, decisions):
        fcntl.flock(held := open("alive", "w"), fcntl.LOCK_SH)
        pathlib.Path("hanging").touch()
        time.sleep(300)
"""
UNGUARDED = """
import pixo_ai
class Mine:
    def act(self, decisions):
        print("thinking")
        return decisions.sample(decisions.mask)
class Inky:
    words = ("sun", "star")
    def predict(self, sheets):
        return [[0.6, 0.4]] * len(sheets)
settings = dict(games=8, data="doodles", words=Inky.words, eyes=Inky(), split="play_train")
alone, spread = (pixo_ai.compare([Mine()], "greedy", workers=workers, **settings) for workers in (1, 2))
assert (alone.matches[0].outcomes.turns == spread.matches[0].outcomes.turns).all()
print("done")
"""


def test_work_that_only_cloudpickle_can_send_comes_back_in_order():
    offset = 10
    assert list(spread(lambda number: print("noise") or number + offset, range(5), workers=2)) == [10, 11, 12, 13, 14]


def test_a_result_comes_before_later_pieces_end_and_stopping_early_ends_the_workers():
    results = spread(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 300, 300], workers=2)
    worker = next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_each_call_has_new_workers_in_the_working_folder_and_leaves_none(tmp_path, monkeypatch, capfd):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "random.py").write_text("raise SystemExit")
        monkeypatch.chdir(tmp_path / name)
        ((folder, worker),) = spread(lambda _: print("noise") or (os.getcwd(), os.getpid()), [1], workers=2)
        assert folder == os.getcwd()
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)
    printed = capfd.readouterr()
    assert (printed.out, printed.err.split()) == ("", ["noise"] * 2)
    assert not list(spread(print, [], workers=2))


def test_a_process_that_may_have_no_children_does_the_work_itself(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert list(spread(lambda _: os.getpid(), [1], workers=2)) == [os.getpid()]


def raise_what_cannot_be_made_again(_):
    class OddError(Exception):
        def __init__(self, first, second):
            super().__init__(first + second)

    raise OddError("o", "dd")


class Unreadable:
    def __reduce__(self):
        return int, ("lost",)


@pytest.mark.parametrize(
    ("work", "kind", "message"),
    [
        (lambda _: 1 / 0, ZeroDivisionError, "division"),
        (lambda _: sys.exit(), PixoError, "SystemExit"),
        (lambda _: os._exit(0), PixoError, "a worker died"),
        (threading.Lock().acquire, PixoError, "cannot be sent.*lock"),
        (Unreadable(), PixoError, "cannot be sent.*lost"),
        (raise_what_cannot_be_made_again, PixoError, "OddError"),
    ],
)
def test_a_fault_in_a_worker_is_an_error_in_its_parent(work, kind, message):
    with pytest.raises(kind, match=message):
        list(spread(work, [1], workers=2))


@pytest.mark.parametrize("method", ["act", "prepare"])
def test_an_agent_that_exits_is_a_fault(method):
    agent = type("Quitter", (), {"act": lambda *_: None, method: lambda *_: sys.exit()})()
    with pytest.raises(PixoError, match="Quitter raised SystemExit"):
        compare([agent], "random", games=4, split="play_val")


def test_a_module_that_exits_does_not_pass_for_a_finished_run(pixo, tmp_path):
    (tmp_path / "quitter.py").write_text("import sys\nsys.exit()")
    assert "exit" in pixo("compare", "agents=[quitter:Agent]", "games=4", fails=True).lower()


@pytest.mark.slow
def test_parts_from_a_script_without_a_guard_run_in_workers(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    ran = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.count("done")) == (0, 1), ran.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and locks")
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_one_signal_ends_a_command_and_its_hanging_worker(tmp_path, sent, status):
    from filelock import FileLock

    (tmp_path / "hanging.py").write_text(HANGING)
    start = "import signal; signal.signal(2, signal.default_int_handler); from pixo_ai.cli.main import main; main()"
    command = [sys.executable, "-c", start, "compare", "agents=[hanging:Agent]", "games=8", "workers=2"]
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT) as parent:
        while parent.poll() is None and not (tmp_path / "hanging").exists():
            time.sleep(0.05)
        parent.send_signal(getattr(signal, sent))
        assert parent.wait(60) == status
    with FileLock(tmp_path / "alive", timeout=60):  # the worker holds this lock for as long as it lives
        pass
