"""Small eyes, drawings and decks whose right answers are known."""

import json

import numpy as np

from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.patterns import QUADRANTS, load_pattern
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.deck import Deck, summarise_beliefs
from pixo_ai.tasks.reveal.rules import RevealRules, RevealSenses
from pixo_ai.tasks.reveal.setup import RevealSetup
from pixo_ai.tasks.reveal.viewers import DeckViewer

DOODLE_WORDS = sorted({one.word for one in doodles(1)})
THIRDS = np.repeat(np.eye(3, dtype=bool), [2, 4, 10], 1)[:, :, None].repeat(16, 2)  # bands of unequal height


def untrained_eyes(path, pattern, words=DOODLE_WORDS):
    """Random weights: every bit of ink that they are shown moves their beliefs."""
    import torch

    from pixo_ai.eyes.config import ClassifierConfig
    from pixo_ai.eyes.eyes import Eyes

    shape = ClassifierConfig("regions", 64, 4, joined=16, encoded=16, depth=1, pattern=load_pattern(pattern).stored())
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        eyes = Eyes(shape.build(len(words)), shape, words, {})
        for layer in eyes.network.trunk.modules():
            if isinstance(layer, torch.nn.Conv2d):
                torch.nn.init.kaiming_normal_(layer.weight)
    eyes.round_as_stored()
    eyes.save(path)
    return str(path)


def twins(folder):
    """A cat and a dog that differ only in their last stroke, which is as long in both and lies at the bottom right."""
    frame, marks = [[[0, 255, 255, 0, 0], [0, 0, 255, 255, 0]], [[20, 90], [20, 40]]], ([205, 240], [220, 220])
    drawings = {"cat": [*frame, marks], "dog": [*frame, marks[::-1]]}
    lines = [json.dumps({"word": word, "key_id": word, "drawing": strokes}) for word, strokes in drawings.items()]
    (folder / "twins.ndjson").write_text("\n".join(lines))
    return str(folder / "twins.ndjson")


def signpost_viewer(count=3000, seed=0):
    """Region 2 tells which one of the other three names the word. Without it, those tell nothing."""
    rng, words = np.random.default_rng(seed), 12
    word, beliefs = np.sort(rng.integers(words, size=count)), np.zeros((count, 16, words))
    group, views = word // 4, np.arange(16)
    has_sign, has_word = views >> 2 & 1 == 1, views >> np.array([0, 1, 3])[group, None] & 1 == 1
    beliefs[:, ~has_sign] = 1 / words
    beliefs[:, has_sign] = (np.arange(words) // 4 == group[:, None])[:, None] / 4
    drawing, view = np.nonzero(has_sign & has_word)
    beliefs[drawing, view] = np.eye(words)[word[drawing]]
    about = {"split": "play_train", "eyes": "signs", "data": "signs", "has_ids": True}
    names, ids = tuple(f"word {number}" for number in range(words)), tuple(map(str, range(count)))
    return DeckViewer(Deck(names, ids, about=about, **summarise_beliefs(beliefs, word)), QUADRANTS)


class OwnTraining:
    """Stands in for a `TrainingSet`."""

    is_own = True

    def __init__(self, viewer):
        self.viewer, self.pattern, self.words, self.eyes_hash = lambda: viewer, viewer.pattern, viewer.words, "signs"
        self.made_of = (viewer.deck.hash, id(self), np.random.default_rng().random())  # so that it is never cached


def setup_on(viewer, training, cost=0.4, budget=None):
    setup = RevealSetup(RevealRules.of("quadrants", cost, budget), RevealSenses("sharp"), Source(), "play_val", viewer)
    setup.training = training
    return setup
