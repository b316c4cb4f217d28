import ast
import importlib.util
import re
import sys

import numba
import pytest

from pixo_ai.core import code_cache, compiled

SOURCE = "from pixo_ai.core.compiled import compiled\n@compiled\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def was_loaded(tmp_path, monkeypatch):
    """Import and call a compiled function afresh. It returns whether its code came from the cache."""
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path / "cache"))
    (tmp_path / "doubling.py").write_text(SOURCE)

    def call():
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        monkeypatch.setitem(sys.modules, "doubling", module)
        assert module.double(4) == 8
        return bool(module.double.stats.cache_hits)

    assert [call(), call()] == [False, True]
    return call


@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[: len(code) // 2], lambda code: code[:900] + bytes(500) + code[1400:]],
)
def test_damaged_code_is_compiled_again(was_loaded, tmp_path, damage):
    (path,) = tmp_path.rglob("*.code")
    path.write_bytes(damage(path.read_bytes()))
    assert [was_loaded(), was_loaded()] == [False, True]


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_code_that_others_could_have_written_is_not_loaded(was_loaded, tmp_path, depth):
    (path,) = tmp_path.rglob("*.code")
    [path, *path.parents][depth].chmod(0o777)
    assert [was_loaded(), was_loaded()] == [False, True]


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
    next(tmp_path.rglob("*.code")).unlink()
    assert not was_loaded()
    assert capsys.readouterr().err.count("compiling") == 1


@pytest.mark.parametrize("is_tested", [True, False])
def test_only_an_untested_numba_compiles_a_callee_for_python_too(is_tested, monkeypatch):
    if is_tested and not numba.__version__.startswith(compiled.TESTED_NUMBA):
        pytest.skip("this numba gets its own compiler")
    if not is_tested:
        monkeypatch.setattr(compiled, "TESTED_NUMBA", ())
    halve = compiled.compiled(lambda x: x // 2)
    quarter = compiled.compiled(lambda x: halve(halve(x)))
    assert (quarter(12), not halve.signatures) == (3, is_tested)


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
