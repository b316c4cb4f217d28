"""The shipped `keen`, and where it is used."""

import json

import pytest

import pixo_ai
from pixo_ai import PixoError
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.calibration import softmax
from pixo_ai.eyes.config import EyesConfig
from pixo_ai.eyes.copies import sheets_in_chunks
from pixo_ai.eyes.training import first_network
from pixo_ai.harness.entrants import Entrant
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.table.setup import Senses
from pixo_ai.tasks.board.tournament.held_out import plan_held_out
from pixo_ai.tasks.board.tournament.matches import Conditions
from tests.helpers import HOUSE


@pytest.fixture(scope="module")
def keen():
    return pixo_ai.load_classifier("keen")


def test_its_deck_is_what_it_makes_of_real_drawings_and_it_names_them_in_one_quadrant(keen, real):
    deck, cats = pixo_ai.load_deck(split="play_val", eyes="keen"), load_collection(Source(real / "sample/cat.ndjson"))
    rows, cat = cats.rows("play_val"), keen.words.index("cat")
    beliefs = softmax(keen.logits(cats.sheets(rows, keen.size)))[..., cat]
    assert beliefs == pytest.approx(deck.true_probability[list(map(deck.ids.index, cats.ids(rows)))], abs=2e-3)
    ((_, copies),) = sheets_in_chunks(cats, "play_val", keen.size, 0, placement="copies")
    assert softmax(keen.logits(copies, [1]))[:, 0, cat].mean() > 0.8 * beliefs[:, 15].mean() > beliefs[:, 1].mean()


def test_classify_asks_it(keen, pixo, tmp_path):
    (tmp_path / "house.jsonl").write_text(json.dumps({"word": "house", "drawing": HOUSE}))
    (answer,) = json.loads(pixo("classify", "house.jsonl", "--json"))
    assert answer["probabilities"][0] == pytest.approx(keen.predict([HOUSE]).max(), abs=1e-3)


def test_in_two_minds_it_alternates_with_sharp():
    match = pixo_ai.compare(["greedy"], "greedy", 5, setting="two_minds", players=5, split="play_val")
    assert match.results()["agents"]["greedy"]["eyes"] == ["sharp", "keen", "sharp", "keen", "sharp"]


@pytest.mark.parametrize(("own", "guessers"), [("sharp", "weak"), ("keen", "weak"), ("weak", "sharp")])
def test_a_drawer_is_checked_by_eyes_that_share_no_weights_with_its_own(own, guessers):
    pair = Entrant("drawer", "greedy@drafts=2", load_player), Entrant("field", "greedy", load_player)
    (check,), _ = plan_held_out([pair], Conditions(seats=(Senses(own),) * 4, split="play_val"))
    assert check.eyes == guessers


def test_training_cannot_start_from_it():
    with pytest.raises(PixoError, match="Start from eyes=sharp"):
        first_network(EyesConfig(start="keen"), ("cat", "dog"))
