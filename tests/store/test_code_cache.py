import importlib.util
import sys

import pytest

from pixo_ai.core import compiled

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
