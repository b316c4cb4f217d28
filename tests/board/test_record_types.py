"""The typed classes of the compiled records."""

import ast
import re
import subprocess
import sys

import numpy as np
import pytest

from pixo_ai.core.paths import PACKAGE
from pixo_ai.core.records import Float32, Records, Struct, array
from pixo_ai.tasks.board.agents.learned import features

COMPILED = (
    *(f"tasks/board/{files}.py" for files in ("game/*", "table/*", "agents/scripted/*", "agents/learned/feature*")),
    "core/compiled.py",
)


def test_a_class_gives_the_dtype_of_its_fields_in_order():
    class Inner(Struct):
        share: Float32

    class Outer(Struct):
        flag: bool
        count: int
        grid: np.ndarray = array(np.int8, 2, 3)
        one: Inner
        many: Records[Inner] = array(Inner, 2)

    inner = [("share", "f4")]
    fields = [("flag", "?"), ("count", "i8"), ("grid", "i1", (2, 3)), ("one", inner), ("many", inner, (2,))]
    assert Outer.dtype == np.dtype(fields, align=True)
    assert Outer.offset("grid") == 16


def test_the_features_have_the_shape_that_stored_policies_read():
    parts = {"table": (1, 48), "boxes": (6, 56), "opponents": (5, 24), "slots": (6, 8), "doors": (4, 4)}
    assert (2, parts, 0, 1) == (features.FEATURES_VERSION, features.PARTS, features.ODDS, features.RIVALS)


def misspell_fields(source, fields):
    """The source with a new misspelling for each use of a field in a compiled function, and those misspellings."""
    tree, wrong = ast.parse(source), []
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef) and re.match("compiled|inlined", ast.unparse(function.decorator_list)):
            for node in ast.walk(function):
                if isinstance(node, ast.Attribute) and node.attr in fields:
                    node.attr += f"_{function.name}_{len(wrong)}"
                    wrong.append(node.attr)
    return ast.unparse(tree), wrong


@pytest.mark.slow
def test_mypy_catches_every_misspelt_field_in_compiled_code(tmp_path):
    pytest.importorskip("mypy")
    pytest.importorskip("pixo_ai.tasks.board.agents.scripted.search")
    fields = {name for kind in Struct.__subclasses__() if kind.__module__ != __name__ for name in kind.names()}
    fields.remove("views")  # if this were misspelt, mypy could not know the type of the view that is taken from it
    planted = []
    for path in [path for pattern in (*COMPILED, "core/records.py") for path in PACKAGE.glob(pattern)]:
        source, wrong = misspell_fields(path.read_text(), fields)
        (copy := tmp_path / "pixo_ai" / path.relative_to(PACKAGE)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(source)
        planted += wrong
    options = ["--follow-imports=skip", "--ignore-missing-imports", "--explicit-package-bases", "--no-site-packages"]
    ran = subprocess.run(
        [sys.executable, "-m", "mypy", *options, "pixo_ai"], cwd=tmp_path, capture_output=True, text=True
    )
    assert len(planted) > 500
    assert [name for name in planted if f'has no attribute "{name}"' not in ran.stdout] == []
