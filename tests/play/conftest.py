import pytest
from fastapi.testclient import TestClient

from pixo_ai.play.server import create_app
from tests.play.players import doodle_materials


@pytest.fixture
def materials():
    return doodle_materials()


@pytest.fixture
def start(materials, tmp_path):
    """Start a server on the test's folder. A second one knows only what the first has saved."""
    return lambda study=None, materials=materials: TestClient(
        create_app(materials, tmp_path / "play", study), base_url="http://127.0.0.1:8345"
    )


@pytest.fixture
def client(start):
    return start()
