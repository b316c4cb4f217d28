import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
os.environ.setdefault("PIXO_CACHE", str(ROOT / ".test_cache"))
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["PIXO_URL"] = "http://127.0.0.1:9/nothing"  # so that no slip can reach Google
DATA = os.environ.get("PIXO_DATA") and Path(os.environ["PIXO_DATA"]).absolute()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")


@pytest.fixture(scope="module", autouse=True)
def shared_machine_code():
    """A process looks for compiled code only as it imports it, so each worker would compile everything."""
    if code_cache := sys.modules.get("pixo_ai.core.code_cache"):
        for dispatcher in [one for one in code_cache._places if not one.signatures]:
            code_cache._point_at_stored(dispatcher)


@pytest.fixture(scope="session")
def real():
    if not DATA or not DATA.is_dir():
        pytest.skip("needs real drawings: set PIXO_DATA to a folder with sample/ and official/")
    return DATA


@pytest.fixture
def one_deal(monkeypatch):
    """The browser table draws a secret seed for each game. A test needs the same game every time."""
    monkeypatch.setattr("pixo_ai.play.table.sitting.secrets.randbits", lambda bits: 3_141_592_653_589_793)


@pytest.fixture
def pixo(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder. It returns what was printed, or with `fails` the one-line error."""
    from pixo_ai.cli.main import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        capsys.readouterr()
        if not fails:
            main(list(map(str, arguments)))
            return capsys.readouterr().out
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        error = capsys.readouterr().err
        assert stopped.value.code == 2
        assert "Traceback" not in error
        return error[error.index("error: ") :]

    return run


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr("pixo_ai.reports.style.as_address", lambda figure: "")


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """An empty cache of answers, and no key. The rest of the cache stays, since it is slow to fill."""
    from pixo_ai.core import cache

    folder, usual = tmp_path / "answers", cache.cache_places
    folder.mkdir()
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(
        cache, "cache_places", lambda part, entry: [folder / entry] if part == cache.ANSWERS else usual(part, entry)
    )
    return folder


@pytest.fixture
def stub(answers):
    from tests.language.stub import Stub

    yield (server := Stub())
    server.stop()
