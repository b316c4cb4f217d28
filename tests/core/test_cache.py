import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pixo_ai.core.cache import ANSWERS, DOWNLOADS, PARTS, Entry, cached

DAMAGE = {
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "emptied": lambda path: path.write_bytes(b""),
    "removed": lambda path: path.unlink(),
    "changed": lambda path: path.write_bytes(b"\xff" + path.read_bytes()[1:]),
}


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


class Writer:
    def __init__(self, seconds=0.0):
        self.seconds = seconds
        self.calls = 0

    def __call__(self, folder):
        self.calls += 1
        time.sleep(self.seconds)
        (folder / "first").write_text("one")
        (folder / "second").write_text("two")


def test_an_entry_is_written_once_for_what_it_is_made_of():
    write = Writer()
    folder = cached("decks", ["a"], write)
    (folder / ".DS_Store").touch()
    assert cached("decks", ["a"], write) == folder
    assert write.calls == 1
    assert cached("decks", ["b"], write) != folder


@pytest.mark.parametrize("name", ["second", "checksums"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_written_again(root, damage, name):
    write = Writer()
    cached("decks", ["a"], write)
    DAMAGE[damage](cached("decks", ["a"], write) / name)
    folder = cached("decks", ["a"], write)
    assert write.calls == 2
    assert (folder / "second").read_text() == "two"
    assert list(root.glob("decks/*")) == [folder]


def test_a_failed_write_leaves_nothing(root):
    def fail(folder):
        (folder / "half").touch()
        raise OSError("full")

    with pytest.raises(OSError, match="full"):
        cached("decks", ["a"], fail)
    assert not list(root.glob("decks/*"))


def test_of_those_who_ask_at_once_only_one_writes():
    write = Writer(0.2)
    with ThreadPoolExecutor(3) as threads:
        folders = set(threads.map(lambda _: cached("decks", ["a"], write), range(3)))
    assert len(folders) == write.calls == 1


def test_a_read_only_entry_is_used_until_it_has_grown_elsewhere(root, monkeypatch):
    old = cached("drawings", [str(root)], Writer())
    monkeypatch.setattr("os.access", lambda *_: False)
    entry = Entry("drawings", [str(root)])
    assert entry.find() == old
    grown = entry.store(Writer())
    assert entry.find() == grown
    assert not grown.is_relative_to(root)


@pytest.mark.parametrize("part", sorted(set(PARTS) - {DOWNLOADS}))
def test_the_command_counts_and_clears_every_part(root, pixo, part):
    folder = cached(part, ["a"], Writer())
    size = sum(path.stat().st_size for path in folder.iterdir())
    assert json.loads(pixo("cache", "--json"))["bytes"][part] == size
    pixo("cache", "--clear")
    if part == ANSWERS:  # they were paid for, so they go only by name
        assert folder.exists()
        pixo("cache", "--clear", part)
    assert not list(root.glob("*/*"))
