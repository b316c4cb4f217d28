import shutil
import sys

import pytest

from tests.release.pins import FROZEN, stored_by


@pytest.fixture
def stored(request, tmp_path, monkeypatch):
    """Work in a copy of all that the test module's `RELEASE` stored, beside the modules that its runs name."""
    shutil.copytree(stored_by(request.module.RELEASE), tmp_path, dirs_exist_ok=True)
    modules = list(FROZEN.glob("own_*.py"))
    for module in modules:
        shutil.copy(module, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    for module in modules:
        sys.modules.pop(module.stem, None)
