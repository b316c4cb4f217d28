"""With the release's arguments, every environment plays the release's games, bit for bit."""

import pytest

from tests.release.pins import pinned
from tests.release.trajectories import cases

PINNED, CASES = pinned("trajectories"), cases()


@pytest.mark.parametrize("name", PINNED)
def test_whole_games_are_those_of_the_release(name):
    play, settings = CASES[name]
    assert play(settings).split() == PINNED[name].split()
