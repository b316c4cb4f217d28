"""On Windows, off a terminal, and under a Python that is too old."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pixo_ai import PixoWarning
from pixo_ai.core import progress
from pixo_ai.core.metrics import Metrics, read_metrics
from pixo_ai.core.paths import shipped
from pixo_ai.core.shell import command_line

AS_ON_WINDOWS = """
import signal, sys, pytest
import filelock, hydra, numba, ray, torch
del signal.SIGKILL, signal.SIGUSR1, signal.SIGUSR2
sys.modules["fcntl"] = sys.modules["resource"] = None
sys.exit(pytest.main(["--collect-only", "-q", "-p", "no:cacheprovider"]))
"""


def test_a_suggested_command_is_quoted_for_the_systems_shell(monkeypatch):
    arguments = ("train", r"resume=C:\runs\a", "out=my runs\\", "name=a&b", "agents=[a,b]")
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(*arguments) == r'pixo train resume=C:\runs\a "out=my runs\\" "name=a&b" "agents=[a,b]"'
    monkeypatch.setattr(sys, "platform", "linux")
    assert command_line(*arguments[3:]) == "pixo 'name=a&b' 'agents=[a,b]'"


def test_metrics_that_are_open_in_a_spreadsheet_stop_no_training_and_lose_no_row(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    metrics = Metrics(tmp_path, [], 0)
    metrics.add(1, loss=1)
    with monkeypatch.context() as locked:
        locked.setattr(Path, "replace", refuse)
        metrics.add(2, loss=2)
        with pytest.warns(PixoWarning, match="lacks the last rows"):
            metrics.close()
    Metrics(tmp_path, metrics.rows, 2).close()
    assert [row["loss"] for row in read_metrics(tmp_path)] == [1, 2]


def test_off_a_terminal_long_work_prints_its_step_its_figure_and_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.01)
    printed, deadline = "", time.monotonic() + 30
    with progress.progress("Training", 4000, 1000) as advance:
        advance(1000, loss=0.25)
        while "left" not in printed and time.monotonic() < deadline:
            printed += capsys.readouterr().err
    assert "Training: 2,000 of 4,000, loss 0.25, about 0:00:0" in printed


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_under_an_old_python_leaves_no_venv(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(shipped(name), tmp_path)
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.version_info = (3, 9, 0)\n")
    python = f"PYTHON=PYTHONPATH={tmp_path} {sys.executable}"
    made = subprocess.run(["make", python, "run"], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert made.returncode
    assert "needs Python 3.11 to 3.13" in made.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.slow
def test_the_tests_collect_without_what_windows_lacks():
    collected = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS], cwd=shipped(""), capture_output=True, text=True)
    assert collected.returncode == 0, collected.stdout[-2000:]
