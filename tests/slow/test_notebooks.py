"""The notebooks run, and their stored outputs are what a run gives. `python scripts/run_notebooks.py` renews them.

A network rounds differently on another processor, and may then play some games differently. So a cell that is tagged
`network` need only come near, and one that is tagged `training` only show the same words.
"""

import ast
import json
import re
import subprocess
import sys

import numpy as np
import pytest

import pixo_ai
from pixo_ai.core.paths import shipped

pytestmark = pytest.mark.slow
each_notebook = pytest.mark.parametrize(
    "path", sorted(shipped("notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?|\bnan\b")
STALE = "The stored outputs are stale. Run `python scripts/run_notebooks.py`."


def code_of(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def lines_shown(cell):
    lines = []
    for output in cell.get("outputs", ()):
        if "image/png" in output.get("data", {}):
            lines += output.metadata.get("image/png", {}).get("shows", "a picture without its text").splitlines()
        elif "text" in output or "application/vnd.jupyter.widget-view+json" not in output.data:
            lines += (output.get("text") or output.data["text/plain"]).splitlines()
    return lines


def words_of(line):
    return NUMBER.sub("", line).split()


def agree(first, second, **tolerance):
    numbers = [[float(found.replace(",", "")) for found in NUMBER.findall(line)] for line in (first, second)]
    is_alike = words_of(first) == words_of(second) and len(numbers[0]) == len(numbers[1])
    return is_alike and np.allclose(*numbers, equal_nan=True, **tolerance)


def is_fresh(stored, now, tags=()):
    if list(map(words_of, stored)) != list(map(words_of, now)):
        return False
    if "training" in tags:
        return True
    if "network" in tags:
        near = [agree(*pair, rtol=0.1, atol=0.02) for pair in zip(stored, now, strict=True) if NUMBER.search(pair[0])]
        return sum(near) >= 0.75 * len(near)
    return all(agree(*pair, rtol=2e-3, atol=1e-4) for pair in zip(stored, now, strict=True))


@each_notebook
def test_a_notebook_shows_what_a_run_gives(path):
    import nbformat

    from scripts.run_notebooks import executed, inputs_hash

    stored = nbformat.read(path, 4)
    assert stored.metadata.get("pixo_inputs") == inputs_hash(stored), f"Its code or the embedded data changed. {STALE}"
    now = executed(path)
    assert any("image/png" in output.get("data", {}) for cell in now.cells for output in cell.get("outputs", ()))
    for number, (old, new) in enumerate(zip(stored.cells, now.cells, strict=True)):
        if not is_fresh(lines_shown(old), lines_shown(new), old.metadata.get("tags", ())):
            assert lines_shown(old) == lines_shown(new), f"Cell {number}: {STALE}"


def test_a_changed_figure_is_stale_and_a_rounding_is_not():
    assert not is_fresh(["P: error 0.039"], ["P: error 0.026"])
    assert is_fresh(["0.3 0.5001 nan"], ["0.3 0.5002 nan"])
    assert is_fresh(["wins 46.0% (n=1,200)"], ["wins 45.1% (n=1,190)"], ["network"])
    assert not is_fresh(["wins 46.0%"], ["wins 35.0%"], ["network"])
    assert not is_fresh(["Means of 3 seeds"], ["Curves of 3 seeds"], ["training"])


@each_notebook
def test_a_notebook_uses_public_names_only(path):
    for node in ast.walk(ast.parse("\n".join(code_of(path)))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pixo_ai"):
            assert node.module == "pixo_ai"
            assert {alias.name for alias in node.names} <= set(pixo_ai.__all__)
        elif isinstance(node, ast.Import):
            assert not any(alias.name.startswith("pixo_ai.") for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "pixo_ai":
            assert node.attr in pixo_ai.__all__


@each_notebook
def test_the_first_cell_installs_only_what_is_missing(path, monkeypatch):
    commands, first = [], code_of(path)[0]
    monkeypatch.setattr(subprocess, "check_call", commands.append)
    exec(first, {})
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(RuntimeError, match="Set SOURCE"):
        exec(first, {})
    assert commands == []
    exec(first.replace('SOURCE = ""', 'SOURCE = "my clone"'), {})
    assert commands == [[sys.executable, "-m", "pip", "install", "--quiet", "my clone"]]
