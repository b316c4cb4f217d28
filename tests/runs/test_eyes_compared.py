import numpy as np
import pytest

import pixo_ai
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.patterns import QUADRANTS
from pixo_ai.drawings.placements import door_of
from pixo_ai.drawings.source import Source
from pixo_ai.eyes import comparison
from pixo_ai.eyes.deck import Deck, summarise_beliefs
from pixo_ai.eyes.library import load_deck
from pixo_ai.eyes.loading import with_calibration


class Cocky:
    """Right by chance alone, and always sure."""

    words, size = tuple({one.word: 0 for one in doodles(1)}), 16

    def predict(self, sheets):
        return np.float16(0.01 + 0.88 * np.eye(12)[sheets.sum((1, 2)) % 12])


def test_a_list_of_eyes_is_compared_on_the_same_drawings(tmp_path):
    run = pixo_ai.reveal(eyes=["sharp", "weak"], split="play_val", out=tmp_path / "run")
    sharp, weak = (pixo_ai.load_deck("play_val", eyes).true_rank[:, [1, 2, 4, 8]] == 0 for eyes in ("sharp", "weak"))
    gaps, row = sharp.mean(1) - weak.mean(1), run.table("eyes_differences").iloc[0]
    assert (row["eyes"], row["other"], row["open"]) == ("sharp", "weak", 1)
    assert row["difference"] == pytest.approx(gaps.mean())
    assert row["high"] - gaps.mean() == pytest.approx(2.498 * gaps.std() / len(gaps) ** 0.5, rel=0.01)  # four at once
    assert run.table("uncovered")["top1"][[0, 4]].tolist() == pytest.approx([sharp.mean(), weak.mean()])
    assert "It is ahead of weak, which names" in repr(run)
    assert len(run.figure("accuracy_by_share").axes) == 2


def test_a_placement_is_judged_through_its_own_doors():
    ids, word = tuple(map(str, range(40))), np.arange(40) // 20
    beliefs = [
        [np.eye(2)[true ^ (view != 1 << door_of(one))] for view in range(16)]
        for one, true in zip(ids, word, strict=True)
    ]
    deck = Deck(("a", "b"), ids, **summarise_beliefs(np.array(beliefs), word))
    assert [comparison.placed(deck, one).row()["top1"] for one in ("half", "quadrant", "copies")] == [0, 1, 0.25]


def test_calibration_lowers_the_error_of_cocky_eyes_and_keeps_their_answers():
    source = Source("doodles")
    raw, calibrated = (load_deck(source, "play_train", one) for one in (Cocky, with_calibration(Cocky)))
    assert np.array_equal(raw.true_rank, calibrated.true_rank)
    before, after = (comparison.uncovering(deck, QUADRANTS, 0)[-1].row()["ece"] for deck in (raw, calibrated))
    assert after < 0.15 < 0.7 < before


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("eyes=[sharp,sharp]", "each once"),
        ("placements=[tiny]", "placement"),
        ("placements=half", "needs the drawings themselves"),
        ("pattern=grid4 eyes=sharp", "Use eyes=light_grid4"),
        ("pattern=strokes placements=half", "pattern=quadrants"),
        ("eyes=weak+calibrated data=doodles data.per_word=30", "calibration takes"),
    ],
)
def test_what_cannot_be_measured_is_refused(pixo, tmp_path, given, message):
    assert message in pixo("reveal", *given.split(), fails=True)
    assert not (tmp_path / "runs").exists()
