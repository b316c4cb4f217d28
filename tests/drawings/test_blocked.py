import numpy as np
import pytest

from pixo_ai import PixoError
from pixo_ai.drawings.source import Source

A, B = "5200000000000001", "5200000002097153"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\r\n\r\n{B}\r\n",
        f"{A}, {B}",
        f"{A} {B}",
        f"# rude, or empty; 2 of them\n{A}  # rude\n{B}# like 5200000004194305",
        f"{A},rude\n{B},empty 2",
        f"0,{A}\n1,{B}",
        f"key_id\n{A}\n{B}",
        f'key_id,reason\n{A},"rude,\nlike 5200000004194305"\n{B},empty',
        f'Blocked in May\n\nword;Key_ID;by\ncat;="{A}";7\n;;\ndog;\'{B};8',
        f",key_id\n0,{A}.0\n1,5.200000002097153E+15",
        f'"5,200,000,000,000,001"\n{B}',
        f"[{A}, {B}]",
        f"['{A}', '{B}']",
        f'[\n {{"key_id": "{A}"}},\n {{"key_id": {B}}}\n]',
        f'{{"key_id": "{A}", "word": "cat"}}\n{{"key_id": "{B}"}}',
        f'{{"version": 1, "blocked": ["{A}", {B}]}}',
        f'{{"{A}": "rude", "{B}": "empty"}}',
        f"```json\n[{A}, NaN, {B}]\n```",
        f"blocked:\n  - {A}\n  - '{B}'",
    ],
)
def test_a_blocked_list_is_read_in_its_usual_forms(tmp_path, text, encoding):
    (path := tmp_path / "list.txt").write_bytes(text.encode(encoding))
    assert Source(blocked=path).blocked == Source(blocked=str(path)).blocked == (A, B)


def test_short_ids_and_ids_of_text_are_kept_whole(tmp_path):
    (path := tmp_path / "list").write_text("doodle-hot dog-1\nmine#2\n7,rude\n8 9\nfirst")
    assert Source(blocked=path).blocked == ("doodle-hot dog-1", "mine#2", "7", "8", "9", "first")


@pytest.mark.parametrize("blocked", [7, "7", [7], ("7",), np.array([7]), {7.0}])
def test_ids_may_be_given_as_they_are(blocked):
    assert Source(blocked=blocked).blocked == ("7",)


@pytest.mark.parametrize("text", ["5.2E+15\n5.2E+15", "5,2E+15", "key_id;why\n5,20001E+15;rude", "[5.2e15]"])
def test_ids_that_a_spreadsheet_rounded_are_refused(tmp_path, text):
    (path := tmp_path / "rounded.csv").write_text(text)
    with pytest.raises(PixoError, match="rounded.csv: a spreadsheet has rounded"):
        Source(blocked=path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(({"words": words}, "words must be a list") for words in (3.5, True, [], [["cat"]], [None])),
        *(({"blocked": blocked}, "data.blocked") for blocked in (3.5, True, [[1]])),
        ({"blocked": "missing.txt"}, "there is no file missing.txt"),
        ({"url": 3}, "data.url"),
    ],
)
def test_a_setting_of_the_wrong_kind_is_named(settings, message):
    with pytest.raises(PixoError, match=message):
        Source("doodles", **settings)
