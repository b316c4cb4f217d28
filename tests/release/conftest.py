import shutil
import sys

import pytest

from tests.release.pins import FROZEN, STORED


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Work in a copy of all that the release stored, beside the module that its runs name."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    shutil.copy(FROZEN / "own_parts.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    sys.modules.pop("own_parts", None)
