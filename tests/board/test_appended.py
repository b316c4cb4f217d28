"""The slices that settings append, and how `named` finds them."""

from itertools import product

import numpy as np
import pytest

from pixo_ai import named, pixo_v0
from pixo_ai.core.errors import PixoError
from pixo_ai.tasks.board.envs.gymnasium_envs import PixoEnv
from pixo_ai.tasks.board.table.layout import SIZE, Layout


@pytest.mark.parametrize(("words", "knows_eyes", "drafts"), list(product((0, 2, 345), (False, True), (0, 4, 16))))
def test_the_length_of_an_observation_tells_where_each_slice_lies(words, knows_eyes, drafts):
    layout = Layout(words, knows_eyes, drafts)
    names = ["candidates", "own_word", "held_word", "refuted"] * bool(words)
    names += ["same_eyes", "eyes_accuracy"] * knows_eyes
    names += ["draft_offered", "draft_rank", "draft_probability", "draft_confidence"] * bool(drafts)
    columns = np.arange(layout.size)
    assert [column for name in names for column in named(columns, name).flat] == list(range(SIZE, layout.size))
    assert Layout.of(layout.size, layout.actions) == layout
    free = Layout(words, knows_eyes, drafts, free_doors=True)
    assert Layout.of(layout.size, layout.actions + 24) == free
    if not drafts:
        with pytest.raises(PixoError, match="drafts=2 or more"):
            named(columns, "draft_rank")


def test_a_seat_is_told_its_opponents_eyes_clockwise_and_nothing_else_changes():
    settings = {"eyes": ["sharp", "weak", "weak", "sharp"], "guess": ["assisted", "words"] * 2, "split": "play_val"}
    told, plain = pixo_v0.env(others_eyes=["known"] * 3 + ["unknown"], **settings), pixo_v0.env(**settings)
    told.reset(seed=1)
    plain.reset(seed=1)
    seen = [told.observe(agent)["observation"] for agent in told.agents]
    for agent, observation in zip(plain.agents, seen, strict=True):
        before = plain.observe(agent)["observation"]
        assert np.array_equal(observation[: len(before)], before)
        assert told.observation_space(agent)["observation"].contains(observation)
    assert len(seen[3]) == len(before)
    assert [named(one, "same_eyes").tolist() for one in seen[:2]] == [[0, 0, 1, 0, 0], [1, 0, 0, 0, 0]]
    weak, also_weak, sharp, also_sharp, *absent = named(seen[1], "eyes_accuracy")
    assert 0 < weak == also_weak < sharp == also_sharp
    assert absent == [0, 0]


def test_seats_whose_slices_would_not_line_up_cannot_share_a_space():
    with pytest.raises(PixoError, match="seat="):
        PixoEnv(guess=["assisted", "words"] * 2, others_eyes="known")
