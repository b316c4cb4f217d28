import numpy as np
import pytest

from pixo_ai import PixoError
from pixo_ai.drawings.augment import Variations, render_augmented
from pixo_ai.drawings.drawing import pack_together, points_of
from pixo_ai.drawings.patterns import PATTERNS, QUADRANTS, load_pattern, restore_pattern
from pixo_ai.drawings.placements import Placement, door_of, placement_of
from pixo_ai.drawings.render import DOOR_GREY, PAPER, cover, render
from tests.helpers import HOUSE

HOUSE_POINTS = points_of(HOUSE)
STRIPES = [np.arange(12)[:, None].repeat(12, 1) // 4 == stripe for stripe in (0, 2)]


def sheet_of(points, size=64):
    return render(*pack_together([points]), size)[0]


def test_quadrants_cover_a_sheet_as_doors_do():
    sheets = render(*pack_together([HOUSE_POINTS] * 16))
    assert np.array_equal(QUADRANTS.cover(sheets, np.arange(16)), cover(sheets, np.arange(16)))


def test_masks_of_ones_own_have_their_shares_and_leave_the_rest_covered(tmp_path):
    np.save(tmp_path / "masks.npy", np.array(STRIPES, np.uint8) * 255)
    pattern = load_pattern(STRIPES)
    assert pattern == load_pattern(tmp_path / "masks.npy") == restore_pattern(pattern.stored())
    assert pattern.shares.tolist() == [0.5, 0.5]
    assert pattern.cover(np.zeros((1, 6, 6), np.uint8), 3)[0, :, 0].tolist() == [0, 0, DOOR_GREY, DOOR_GREY, 0, 0]
    assert load_pattern(PATTERNS["grid4"].masks(64)) == PATTERNS["grid4"] != PATTERNS["grid3"]


@pytest.mark.parametrize(
    ("masks", "message"),
    [
        ([STRIPES[0], STRIPES[0]], "overlap"),
        ([STRIPES[0], np.zeros((12, 12))], "mask 1 .* is empty"),
        ([STRIPES[0], STRIPES[1][:6]], "shape"),
        ([STRIPES[0] * 0.5, STRIPES[1]], "other than 0 and 1"),
        (np.eye(64, dtype=bool).reshape(64, 8, 8), "2 to 62"),
        ("grid5", "unknown pattern"),
        (__file__, "not a NumPy file"),
    ],
)
def test_bad_masks_are_refused(masks, message):
    with pytest.raises(PixoError, match=message):
        load_pattern(masks)


def test_strokes_open_by_eighths_of_the_ink_where_the_whole_drawing_lies():
    two_lines = points_of([[[0, 255], [0, 0]], [[0, 255], [255, 255]]])
    strokes = PATTERNS["strokes"]
    stages = strokes.render(*pack_together([two_lines]), 128)
    ink = (PAPER - stages[0].astype(float)).sum((1, 2))
    assert ink / ink[-1] == pytest.approx(np.arange(1, 9) / 8, abs=0.015)
    assert np.array_equal(stages[0, -1], sheet_of(two_lines, 128))
    assert np.array_equal(stages[0, 3, :64], stages[0, -1, :64])
    assert np.array_equal(strokes.cover(stages, 0b111), stages[:, 2])
    assert (strokes.cover(stages, 0) == PAPER).all()


def test_a_variation_leaves_the_distortion_as_it_was():
    points, spans = pack_together([HOUSE_POINTS] * 3)
    variations = Variations.none(3)
    variations.ink[0], variations.scale[1], variations.x[1], variations.y[1] = 0.5, 0.4, 0.25, 0.25
    plain, varied = (render_augmented(points, spans, 64, np.random.default_rng(0), 1, v) for v in (None, variations))
    assert (varied[0] >= plain[0]).all()
    assert (varied[0] > plain[0]).any()
    assert (varied[1, 32:] == PAPER).all()
    assert np.array_equal(varied[2], plain[2])


def test_placements_put_a_drawing_where_they_say():
    def inked(placement):
        sheet = sheet_of(placement.apply(HOUSE_POINTS))
        return [(sheet[mask] < 128).sum() for mask in QUADRANTS.masks(64)]

    for key_id in "abcdefgh":
        assert np.flatnonzero(inked(placement_of("quadrant", key_id))).tolist() == [door_of(key_id)]
        assert np.ptp(placement_of("half", key_id).apply(HOUSE_POINTS)[:, :2], axis=0).max() in (114, 115)
    assert np.bincount([door_of(str(number)) for number in range(400)]).tolist() == pytest.approx([100] * 4, abs=30)
    assert inked(placement_of("copies", "a")) == pytest.approx([sum(inked(placement_of("quadrant", "a")))] * 4, rel=0.1)
    upright = sheet_of(Placement().apply(HOUSE_POINTS)).astype(int)
    assert np.abs(upright - sheet_of(HOUSE_POINTS)).mean() < 3  # points are rounded to the canvas
    assert (
        np.abs(np.rot90(upright[:, ::-1], -1) - sheet_of(Placement(mirrored=True, turns=1).apply(HOUSE_POINTS))).mean()
        < 3
    )
