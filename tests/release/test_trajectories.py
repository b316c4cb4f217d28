"""With a release's arguments, every environment plays that release's games, bit for bit."""

import pytest

from tests.release.pins import RELEASES, pinned
from tests.release.trajectories import CASES

PINNED = {release: pinned(release, "trajectories") for release in RELEASES}


@pytest.mark.parametrize(("release", "name"), [(release, name) for release in RELEASES for name in PINNED[release]])
def test_whole_games_are_those_of_the_release(release, name):
    play, settings = CASES[release][name]
    assert play(settings).split() == PINNED[release][name].split()
