import sys
from pathlib import Path

import pytest

OWN = """
import torch

from helping import first_legal


class Wide(torch.nn.Module):
    def __init__(self, inputs, actions, width=8, activation=None):
        super().__init__()
        self.body, self.out = torch.nn.Linear(inputs, width), torch.nn.Linear(width, actions + 1)
        self.activation = activation or torch.nn.Dropout(0.5)

    def forward(self, features):
        out = self.out(self.activation(self.body(features)))
        return out[:, 1:], out[:, :1]


class Stop:
    def __init__(self, early=0.0):
        self.early = early

    def act(self, decisions):
        passes = decisions.mask[:, 39] & (decisions["belief"][:, :, 0].max(1) < self.early)
        return 39 * passes + ~passes * first_legal(decisions.mask)


def head(observations, count=20):
    return observations[:, :count]


def last_legal(observation, mask):
    return mask.nonzero()[0][-1]
"""


def forget():
    for name in ("own", "helping"):
        sys.modules.pop(name, None)


@pytest.fixture
def own(tmp_path, monkeypatch):
    """A user's module `own`, in the working folder. It gives a function that makes a file as if in a new process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(name=None, text=None):
        if name:
            Path(name).write_text(text)
        forget()

    write("own.py", OWN)
    write("helping.py", "def first_legal(mask):\n    return mask.argmax(1)\n")
    yield write
    forget()


@pytest.fixture(autouse=True)
def no_figures_in_reports(monkeypatch):
    """Drawing them takes most of a brief run's time, and tests/cli looks at them."""
    monkeypatch.setattr("pixo_ai.reports.style.as_address", lambda figure: "")
