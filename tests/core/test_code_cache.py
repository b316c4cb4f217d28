import ast
import importlib.util
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from pixo_ai.core import code_cache, compiled

SOURCE = "from pixo_ai.core.compiled import compiled\n@compiled\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Import a compiled function afresh."""
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path / "cache"))
    (tmp_path / "doubling.py").write_text(SOURCE)

    def load():
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        monkeypatch.setitem(sys.modules, "doubling", module)
        return module.double

    return load


@pytest.fixture
def was_loaded(imported):
    """Import and call a compiled function afresh. It returns whether its code came from the cache."""

    def call(number=4):
        double = imported()
        assert double(number) == 2 * number
        return bool(double.stats.cache_hits)

    assert [call(), call()] == [False, True]
    return call


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[: len(code) // 2], lambda code: code[:300] + bytes(500) + code[800:]],
)
def test_damaged_code_is_compiled_again(was_loaded, tmp_path, damage, ending):
    (path,) = tmp_path.rglob(f"*.{ending}")
    path.write_bytes(damage(path.read_bytes()))
    assert [was_loaded(), was_loaded()] == [False, True]


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_code_that_others_could_have_written_is_not_loaded(was_loaded, tmp_path, depth):
    (path,) = tmp_path.rglob("*.nbc")
    [path, *path.parents][depth].chmod(0o777)
    assert [was_loaded(), was_loaded()] == [False, True]


def test_code_that_others_could_swap_after_its_check_is_loaded_from_a_copy(imported, monkeypatch):
    with tempfile.TemporaryDirectory() as shared:  # pytest's own folders are closed to others
        Path(shared).chmod(0o777)
        monkeypatch.setenv("PIXO_CACHE", shared)
        imported()(4)
        double = imported()
        for path in Path(shared).rglob("*.nb[ic]"):
            path.write_bytes(b"swapped")
        assert double(4) == 8
        assert double.stats.cache_hits


def test_code_is_kept_under_a_umask_that_lets_the_group_write(imported):
    before = os.umask(0o002)
    try:
        imported()(4)
    finally:
        os.umask(before)
    double = imported()
    assert double(4) == 8
    assert double.stats.cache_hits


def test_another_signature_is_kept_beside_the_first(was_loaded):
    assert [was_loaded(0.5), was_loaded(0.5), was_loaded(4)] == [False, True, True]


def test_a_cache_that_cannot_be_written_or_is_cleared_meanwhile_stops_nothing(imported, tmp_path):
    imported()(4)
    double = imported()
    shutil.rmtree(tmp_path / "cache")
    assert double(4) == 8
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert imported()(4) == 8


def test_a_users_own_function_is_cached_where_numba_would_put_it(was_loaded, imported, tmp_path):
    (tmp_path / "doubling.py").write_text("import numba\n@numba.njit(cache=True)\ndef double(x):\n    return 2 * x\n")
    assert imported()(4) == 8
    assert len(list(tmp_path.glob("__pycache__/*.nbc"))) == 1


def test_code_is_loaded_from_a_cache_that_cannot_be_written(was_loaded, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr("os.mkdir", refuse)
    monkeypatch.setattr("os.access", lambda *_: False)
    assert was_loaded()


def test_an_edit_to_its_own_file_compiles_a_function_again(was_loaded, tmp_path):
    (tmp_path / "doubling.py").write_text(SOURCE.replace("2 * x", "x + x  "))
    compiled.sources_hash.cache_clear()
    assert not was_loaded()


def test_the_first_compilation_says_so_and_a_cached_one_does_not(was_loaded, tmp_path, capsys):
    code_cache.announce.cache_clear()
    capsys.readouterr()
    assert was_loaded()
    assert not capsys.readouterr().err
    next(tmp_path.rglob("*.nbc")).unlink()
    assert not was_loaded()
    assert capsys.readouterr().err.count("compiling") == 1


def test_no_compiled_code_reads_a_file_that_its_key_leaves_out():
    left_out = {
        f"pixo_ai.tasks.board.{folder}.{name}" for folder, names in compiled.NEVER_BAKED_IN.items() for name in names
    }
    checked = 0
    for path in compiled.PACKAGE.rglob("*.py"):
        nodes = ast.parse(source).body if re.search("^@(compiled|inlined)", source := path.read_text(), re.M) else []
        imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module in left_out]
        forbidden = {alias.name for node in imports for alias in node.names}
        for function in (node for node in nodes if isinstance(node, ast.FunctionDef) and node.decorator_list):
            read = {node.id for line in function.body for node in ast.walk(line) if isinstance(node, ast.Name)}
            assert not read & forbidden, f"{function.name} in {path.name}"
            checked += 1
    assert checked > 100
