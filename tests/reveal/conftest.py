import pytest

from tests.helpers import doodle_folder
from tests.reveal.parts import THIRDS, untrained_eyes


@pytest.fixture(scope="session")
def drawings(tmp_path_factory):
    return str(doodle_folder(tmp_path_factory.mktemp("doodles"), 40, ["sun", "fish", "house"]))


@pytest.fixture(scope="session")
def modes(tmp_path_factory, drawings):
    """The environment's settings for each kind of pattern."""
    folder, patterns = tmp_path_factory.mktemp("eyes"), {"grid3": "grid3", "strokes": "strokes", "masks": THIRDS}
    own = {
        name: {"pattern": pattern, "eyes": untrained_eyes(folder / name, pattern), "data": drawings}
        for name, pattern in patterns.items()
    }
    return own | {"quadrants": {}}
