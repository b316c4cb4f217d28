import hashlib

import pytest

from pixo_ai.core.paths import shipped
from tests.release.pins import RELEASES, pinned


@pytest.mark.parametrize("release", RELEASES)
def test_the_embedded_files_keep_their_names_and_contents(release):
    files = pinned(release, "embedded")
    assert {name: hashlib.sha256(shipped(f"data/embedded/{name}").read_bytes()).hexdigest() for name in files} == files
