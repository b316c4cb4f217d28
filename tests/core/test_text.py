import codecs
import json

import pytest

from pixo_ai import PixoError, read_drawings
from pixo_ai.core import text as texts
from pixo_ai.core.text import read_text
from tests.drawings.forms import as_picture, as_zip
from tests.helpers import HOUSE

SAVED_AS = {
    "utf-8": str.encode,
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16, big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("text", ["", "é", "café", "Ærø", "Jeg må stoppe.\n“Größe” kostet 5 €.\n"])
def test_a_text_reads_the_same_however_it_was_saved(tmp_path, text, way):
    (path := tmp_path / "consent.txt").write_bytes(SAVED_AS[way](text))
    assert read_text(path) == text


@pytest.mark.parametrize(("stray", "meaning"), [(b"\x92", "\u2019"), (b"\xe9", "é"), (b"\x81", "\ufffd")])
def test_a_stray_byte_changes_no_other_character(tmp_path, stray, meaning):
    (path := tmp_path / "consent.txt").write_bytes("Jeg må ".encode() + stray + "été 猫".encode())
    assert read_text(path) == f"Jeg må {meaning}été 猫"


@pytest.mark.parametrize("content", [as_picture(), as_zip({"word/document.xml": b"Hi"}), bytes(9)], ids=len)
def test_a_file_that_is_not_text_is_refused(tmp_path, content):
    (path := tmp_path / "consent.txt").write_bytes(content)
    with pytest.raises(PixoError, match="consent.txt: this is not a text file"):
        read_text(path)


def test_a_text_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "MAX_WHOLE", 3)
    (path := tmp_path / "consent.txt").write_text("four")
    with pytest.raises(PixoError, match="the limit"):
        read_text(path)


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_streamed_file_reads_the_same_however_it_was_saved(tmp_path, way):
    lines = [json.dumps({"word": "café", "key_id": key, "drawing": HOUSE}, ensure_ascii=False) for key in range(300)]
    (path := tmp_path / "a.ndjson").write_bytes(SAVED_AS[way]("\n".join(lines)))
    assert [drawing.word for drawing in read_drawings(path)] == ["café"] * 300


def test_a_stray_byte_in_a_streamed_line_leaves_its_word_alone(tmp_path):
    line = json.dumps({"word": "café", "note": "it?s", "drawing": HOUSE}, ensure_ascii=False)
    (path := tmp_path / "a.ndjson").write_bytes(line.encode().replace(b"?", b"\x92"))
    assert read_drawings(path)[0].word == "café"
