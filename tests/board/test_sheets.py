import numpy as np
import pytest

from pixo_ai.drawings.source import Source
from pixo_ai.eyes import building
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.loading import load_classifier
from pixo_ai.eyes.sheets import Sheets
from pixo_ai.tasks.board.agents.dispatch import decisions_of
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.table.setup import Senses, Setup
from tests.helpers import doodle_folder, table_of


def test_copies_distort_the_pixels_as_they_distort_what_the_eyes_saw(tmp_path, monkeypatch):
    source, eyes = Source.of(doodle_folder(tmp_path, 90, ["sun", "star"])), load_classifier("weak")
    sheets = Setup(Rules(), [Senses("weak", observe="pixels")], source, "all", copies=2).sheets.at(np.arange(540))
    look, looked_at = building.look, []
    monkeypatch.setattr(building, "look", lambda *given: looked_at.append(given[1]) or look(*given))
    drawings = drawings_of(source, "a deck")
    building.build_deck(eyes, drawings, "all", copies=2)
    assert len(looked_at) > 1
    assert np.array_equal(np.concatenate(looked_at), Sheets(drawings, "all", 2).at(np.arange(540), eyes.size))
    assert np.array_equal(sheets[::3], drawings.sheets(drawings.rows("all")))

    def coarse(sheets):
        return sheets.reshape(len(sheets), 8, -1, 8, sheets.shape[-1] // 8).mean((2, 4))

    # The eyes look at another size, so the two are compared on a grid that both share.
    seen, shown = coarse(np.concatenate(looked_at)), coarse(sheets)
    assert (abs(shown - seen)[1::3].mean((1, 2)) < abs(shown[::3] - seen[1::3]).mean((1, 2))).all()


@pytest.mark.parametrize(("observe", "count"), [("pixels", 6), ("pixels_with_own", 18)])
def test_an_agent_is_given_the_sheets_that_it_asked_for(observe, count):
    step = table_of(senses=[Senses(observe="pixels_with_own")], data="doodles").reset(0)
    assert decisions_of(step, np.array([0]), Senses(observe=observe)).sheets.shape == (1, count, 64, 64)
