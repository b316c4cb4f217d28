import os

import numpy as np
import pytest

from pixo_ai.core import arrays, compiled
from pixo_ai.core.errors import PixoError
from pixo_ai.core.files import replacing
from pixo_ai.core.paths import cache_folder, shipped
from pixo_ai.core.run_folders import holding, new_folder
from pixo_ai.core.tables import latex_table, write_csv


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a").write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_file_of_another_kind_a_later_format_or_cut_off_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(arrays, "FORMAT", 2)
        arrays.save_arrays(path := tmp_path / "a", "deck", {"a": np.ones(9)}, {})
    for kind, message in (("eyes", "is a deck file"), ("deck", "Upgrade")):
        with pytest.raises(PixoError, match=message):
            arrays.load_arrays(path, kind)
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(PixoError, match="damaged"):
        arrays.load_arrays(path, "deck")


def test_runs_of_one_second_get_their_own_folders_and_one_process_holds_each(tmp_path):
    folders = {new_folder("run", root=tmp_path) for _ in range(5)}
    assert len(folders) == 5
    with holding(tmp_path), pytest.raises(PixoError, match="another process"), holding(tmp_path):
        pass


def test_text_stays_text_in_spreadsheets_and_latex(tmp_path):
    write_csv(tmp_path / "a.csv", [{"word": "=1+1", "value": -1.5}, {"word": "@x", "value": None}])
    assert (tmp_path / "a.csv").read_text().split() == ["word,value", "'=1+1,-1.5", "'@x,"]
    assert r"\textbackslash{}input\{x\} & 5\% a\_b \\" in latex_table(["a", "b"], [[r"\input{x}", "5% a_b"]], "")


def test_an_edit_to_the_rules_gives_all_that_is_built_on_them_a_new_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "PACKAGE", tmp_path)
    (tmp_path / compiled.GAME).mkdir(parents=True)
    hashes = []
    for text in ("POINTS = 2", "POINTS = 3"):
        (tmp_path / compiled.GAME / "rules.py").write_text(text)
        hashes.append(
            [compiled.sources_hash.__wrapped__(baked) for baked in compiled.BAKED_IN.values() if compiled.GAME in baked]
        )
    assert not set(hashes[0]) & set(hashes[1])


def test_a_cache_that_cannot_be_made_falls_back_to_a_private_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path / "file"))
    assert os.access(cache_folder("decks"), os.W_OK)


def test_the_embedded_default_is_within_80_mb():
    assert 0 < sum(path.stat().st_size for path in shipped("data/embedded").rglob("*.*")) <= 80_000_000
