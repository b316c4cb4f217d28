"""Eyes that vote, and that look closer at small drawings."""

import numpy as np
import pytest

from pixo_ai import PixoError, load_classifier
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.drawing import pack_together, points_of_any
from pixo_ai.drawings.patterns import QUADRANTS
from pixo_ai.drawings.placements import Placement, in_quadrant
from pixo_ai.drawings.render import render
from pixo_ai.drawings.source import Source
from pixo_ai.eyes import zoom
from pixo_ai.eyes.calibration import softmax
from pixo_ai.eyes.copies import sheets_in_chunks
from pixo_ai.eyes.ensemble import Ensemble, Glance, shifted
from tests.helpers import HOUSE, doodle_folder

ACROSS_THE_TOP = Placement(0.5, 0.5, 0.25)


def house(*placements):
    return render(*pack_together([placement.apply(points_of_any(HOUSE)) for placement in placements]), 96)


@pytest.fixture
def eyes():
    weak = load_classifier("weak")
    return Ensemble([weak, weak], [Glance(0), Glance(1, shift=2)])


@pytest.mark.parametrize(
    ("placement", "expected"),
    [
        (Placement(), {}),
        (Placement(0.05, 0.25, 0.25), {}),
        (in_quadrant(3), {view: [8] for view in range(8, 16)}),
        (ACROSS_THE_TOP, {view: [3] for view in (3, 7, 11, 15)}),
        (Placement(0.5, 0.75, 0.5), {view: [10] for view in (10, 11, 14, 15)}),
        (Placement(0.5, repeated=True), {view: [bit for bit in (1, 2, 4, 8) if view & bit] for view in range(1, 16)}),
    ],
)
def test_a_view_gets_a_close_up_only_if_it_shows_all_of_a_small_drawing(placement, expected):
    (close_ups,) = zoom.visible_ink(house(placement)).close_ups
    assert {view: np.flatnonzero(parts).tolist() for view, parts in enumerate(close_ups) if parts.any()} == expected


def test_a_large_drawing_and_a_small_one_are_told_apart_by_where_their_ink_ends():
    ink = zoom.visible_ink(house(Placement(), Placement(0.5, 0.5, 0.5), ACROSS_THE_TOP))
    assert ink.reaches_margin[:2, [0, 15]].tolist() == [[False, True], [False, False]]
    assert ink.seams[1:, [0, 1, 3, 15]].tolist() == [[0, 2, 1, 0], [0, 1, 0, 0]]


@pytest.mark.parametrize("placement", [in_quadrant(1), Placement(0.3, 0.3, 0.6), Placement(0.8, 0.4, 0.6)])
def test_a_close_up_is_the_drawing_as_it_would_have_been_dealt(placement):
    sheets = house(placement)
    larger = zoom.enlarged(sheets, np.array([15]), zoom.visible_ink(sheets).boxes[:, 15])
    ink, dealt = 255.0 - larger.ravel(), 255.0 - zoom.halved(house(Placement())).ravel()
    assert np.corrcoef(ink, dealt)[0, 1] > 0.7
    assert ink.sum() == pytest.approx(dealt.sum(), rel=0.35)


def test_a_small_drawing_is_known_wherever_it_lies(eyes):
    sheets = house(in_quadrant(2), ACROSS_THE_TOP, Placement(0.5, repeated=True), Placement(0.5, repeated=True))
    logits = eyes.logits(sheets, [[4], [3], [2], [15]])[:, 0]
    assert (softmax(logits)[:, eyes.words.index("house")] > 0.25).all()
    assert logits[3] == pytest.approx(eyes.logits(sheets[3:], [1, 2, 4, 8])[0].mean(0), abs=1e-4)


def test_ink_behind_a_closed_door_neither_causes_a_close_up_nor_enters_one(eyes):
    eyes.temperatures = np.linspace(1, 2, len(eyes.temperatures), dtype=np.float32)
    sheets = house(Placement(), ACROSS_THE_TOP, in_quadrant(0), Placement(0.5, repeated=True))
    before = eyes.logits(sheets)
    for door, mask in enumerate(QUADRANTS.masks(96)):
        hiding = [view for view in range(16) if not view >> door & 1]
        for shade in (0, 255):
            after = eyes.logits(np.where(mask, np.uint8(shade), sheets))
            np.testing.assert_allclose(after[:, hiding], before[:, hiding], atol=1e-4)


def test_a_shifted_glance_votes_only_when_all_doors_are_open(eyes):
    sheets, member = house(Placement()), eyes.members[0]
    small = zoom.halved(sheets)
    expected = member.logits(small) * member.temperatures[:, None]
    expected[:, 15] = (expected[:, 15] + member.logits(shifted(small, 2))[:, 15] * member.temperatures[15]) / 2
    np.testing.assert_allclose(eyes.logits(sheets), expected, atol=1e-4)
    assert (shifted(small, 2)[:, 2:, 2:] == small[:, :-2, :-2]).all()


def test_it_is_calibrated_on_eyes_val_and_stored_whole(eyes, tmp_path, monkeypatch):
    drawings, before = load_collection(Source(doodle_folder(tmp_path / "doodles", 60))), eyes.hash
    monkeypatch.setattr("pixo_ai.eyes.ensemble.FEWEST_VIEWS", 10)
    eyes.calibrate(drawings)
    rows, ((_, small),) = drawings.rows("eyes_val"), sheets_in_chunks(drawings, "eyes_val", 96, 0, placement="half")
    beliefs = softmax(eyes.logits(np.concatenate([drawings.sheets(rows, 96), small[::2]]), range(1, 16)))
    words = np.take(drawings.words, drawings.word(np.r_[rows, rows[::2]]))
    is_named = np.take(eyes.words, beliefs.argmax(-1)) == words[:, None]
    assert beliefs.max(-1).mean() == pytest.approx(is_named.mean(), abs=0.03)

    eyes.save(path := tmp_path / "eyes.safetensors")
    loaded, sheets = load_classifier(path), house(Placement(), in_quadrant(1))
    assert loaded.hash == eyes.hash != before
    assert (loaded.logits(sheets) == eyes.logits(sheets)).all()

    eyes.glances.append(Glance(2))
    eyes.save(path)
    with pytest.raises(PixoError, match="do not fit"):
        load_classifier(path)
