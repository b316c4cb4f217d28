import numpy as np
import pytest

import pixo_ai
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.calibration import fit_weights, softmax
from pixo_ai.eyes.loading import Combination
from pixo_ai.eyes.training import Teacher
from pixo_ai.eyes.validation import calibrated
from tests.helpers import HOUSE

WORDS = tuple(one.word for one in doodles(1))


class Noise:
    """Right by chance alone, and always sure. Its words are in another order than ours."""

    size = 16
    takes_pictures = True
    words = (*reversed(WORDS), "a word of its own")

    def __init__(self, doubt=1e-6):
        self.doubt = doubt

    def predict(self, sheets):
        assert sheets.shape[1:] == (16, 16, 3)
        return self.doubt + (1 - 13 * self.doubt) * np.eye(13)[sheets.sum((1, 2, 3)) % 13]


def test_each_member_sees_its_own_sheets_and_the_belief_is_their_geometric_mean():
    both = pixo_ai.load_classifier(Combination("both", ("weak", Noise(0.01))))
    assert sorted(both.words) == sorted(WORDS)
    product = np.ones(len(WORDS))
    for member in map(pixo_ai.load_classifier, ("weak", Noise(0.01))):
        product *= member.predict([HOUSE], "PX")[0, [member.words.index(word) for word in both.words]]
    assert both.predict([HOUSE], "PX")[0] == pytest.approx(product**0.5 / (product**0.5).sum(), rel=1e-4)


def test_the_weights_that_made_the_words_are_found():
    rng = np.random.default_rng(0)
    votes = rng.normal(0, 2, (4000, 8, 3))
    word = (votes @ [1.2, 0.4, -0.1] + rng.gumbel(size=(4000, 8))).argmax(1)
    assert fit_weights(votes, word) == pytest.approx([1.2, 0.4, 0], abs=0.06)


def test_calibrating_together_silences_a_member_that_knows_nothing():
    drawings = load_collection(Source("doodles"))
    held_out = [one for one in doodles() if one.split == "play_val"]
    word = [one.word for one in held_out]

    def accuracy_and_confidence(eyes):
        beliefs = eyes.predict(held_out, "P")
        return np.mean(np.take(eyes.words, beliefs.argmax(1)) == word), beliefs.max(1).mean()

    both = pixo_ai.load_classifier(Combination("both", ("weak", Noise)))
    accuracy, confidence = accuracy_and_confidence(calibrated(both, drawings))
    assert accuracy > accuracy_and_confidence(both)[0] + 0.3
    assert confidence == pytest.approx(accuracy, abs=0.15)


def test_names_are_joined_with_a_plus_in_any_command(pixo, tmp_path, no_pictures):
    mine = ["+parts.mine._target_=tests.eyes.test_combined.Noise", "+parts.mine.doubt=0.01"]
    data = ["data=doodles", "data.per_word=100"]
    pixo("reveal", "eyes=[weak,weak+mine+calibrated]", *mine, *data, "out=run")
    run = pixo_ai.load_run(tmp_path / "run")
    assert set(run.table("uncovered")["eyes"]) == {"weak", "weak+mine+calibrated"}
    assert run.manifest["parts"]["weak+mine+calibrated"]["arguments"]["mine"]["arguments"] == {"doubt": 0.01}
    assert "greedy@weak+mine" in pixo("compare", "agents=[greedy@weak+mine]", "games=4", *mine, *data)


def test_an_ensemble_teaches_through_each_of_its_networks_in_turn():
    import torch

    keen = pixo_ai.load_classifier("keen")
    teacher = Teacher(keen, keen.words, 1.0)
    sheets = torch.from_numpy(pixo_ai.sheets([HOUSE], size=teacher.size))
    torch.manual_seed(0)
    lessons = {teacher(sheets).numpy().tobytes() for _ in range(20)}
    assert lessons == {Teacher(member, keen.words, 1.0)(sheets).numpy().tobytes() for member in keen.members}
    assert len(lessons) == 3


def test_combined_eyes_can_teach():
    import torch

    both = pixo_ai.load_classifier("weak+keen")
    taught = Teacher(both, both.words, 1.0)(torch.from_numpy(pixo_ai.sheets([HOUSE], size=both.size)))
    assert taught.numpy() == pytest.approx(softmax(both.logits(both.sheets([HOUSE]), [15])[:, 0]), abs=0.1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("weak+weak", "each of its eyes once"),
        ("weak+calibrated+sharp", "any \\+calibrated last"),
        ("weak+shrap", "Did you mean 'sharp'"),
        ("weak+light_grid4", "different patterns"),
    ],
)
def test_what_cannot_be_combined_is_refused(name, message):
    with pytest.raises(pixo_ai.PixoError, match=message):
        pixo_ai.load_classifier(name)
