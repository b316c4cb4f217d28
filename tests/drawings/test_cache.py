import json

import numpy as np
import pytest

from pixo_ai.core.errors import PixoWarning
from pixo_ai.drawings import collection
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.deck import Deck, summarise_beliefs
from pixo_ai.eyes.deck_cache import cached_deck
from tests.drawings.forms import as_picture
from tests.helpers import binary, doodle_folder

DAMAGE = {
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "emptied": lambda path: path.write_bytes(b""),
    "removed": lambda path: path.unlink(),
    "changed": lambda path: path.write_bytes(path.read_bytes()[:-9] + b"\1" * 9),
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def contents(source):
    drawings = load_collection(source)
    rows = drawings.rows("all")
    pixels = drawings.points.tobytes(), drawings.pictures(rows)
    return drawings.hash, drawings.ids(rows), drawings.word(rows).tolist(), pixels


def small_deck():
    return Deck(("a", "b"), ("1", "2"), **summarise_beliefs(np.full((2, 16, 2), 0.5), np.arange(2)))


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_strokes_are_read_again(cache, tmp_path, damage):
    source = Source(doodle_folder(tmp_path / "data", 1))
    (tmp_path / "data/house.png").write_bytes(as_picture())
    good = contents(source)
    files = list(cache.glob("drawings/*/*"))
    assert len(files) == 7
    for path in files:
        DAMAGE[damage](path)
        assert contents(source) == good


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_deck_is_built_again(cache, damage):
    cached_deck(("eyes",), small_deck)
    (path,) = cache.glob("decks/*/deck.safetensors")
    good = path.read_bytes()
    DAMAGE[damage](path)
    cached_deck(("eyes",), small_deck)
    assert path.read_bytes() == good


def test_a_warm_cache_that_is_read_only_is_used(cache, tmp_path, monkeypatch):
    source = Source(doodle_folder(tmp_path / "data", 1))
    good, deck = contents(source), cached_deck(("eyes",), small_deck)
    monkeypatch.setattr("os.access", lambda *_: False)
    assert cached_deck(("other eyes",), small_deck).hash == deck.hash
    monkeypatch.setattr(collection, "_write", lambda *_: pytest.fail("the drawings were read again"))
    assert (contents(source), cached_deck(("eyes",), None).hash) == (good, deck.hash)
    assert len(list(cache.glob("decks/*"))) == 1


def test_the_command_shows_and_clears_only_what_is_ours(cache, pixo):
    cached_deck(("eyes",), small_deck)
    for name in ("decks/my notes.txt", "quickdraw/cat.bin"):
        (cache / name).parent.mkdir(exist_ok=True)
        (cache / name).write_text("12345")

    def sizes(*arguments):
        return {part: size for part, size in json.loads(pixo("cache", "--json", *arguments))["bytes"].items() if size}

    assert sizes().keys() == {"decks", "downloads"}
    assert "Did you mean 'decks'" in pixo("cache", "--clear", "deck", fails=True)
    assert sizes("--clear") == {"downloads": 5}
    assert sizes("--clear", "all") == {}
    assert (cache / "decks/my notes.txt").exists()
    assert str(cache) in pixo("cache")


def test_a_notice_is_given_once_whether_or_not_the_cache_is_warm(cache, tmp_path):
    (path := tmp_path / "cat.bin").write_bytes(binary(6, unrecognized_every=3))
    for _ in range(2):
        with pytest.warns(PixoWarning, match="not recognized") as notices:
            load_collection(Source(path))
        assert len(notices) == 1
