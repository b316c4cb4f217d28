"""The list of shipped models: their names, their recipes, and what was begun with an older version."""

import json
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import pixo_ai
from pixo_ai.core import models
from pixo_ai.core.arrays import load_arrays, save_arrays
from pixo_ai.core.models import EMBEDDED_FOLDER, all_models, model_named, using_versions, versions_in_force
from pixo_ai.drawings.patterns import PATTERNS
from pixo_ai.eyes.loading import eyes_for
from pixo_ai.harness.evaluator import Piece
from pixo_ai.runs.compose import compose_config
from pixo_ai.runs.overrides import checked_overrides
from scripts import fitting, packing, rebuild

SHORT = {"games": 8, "split": "play_val", "max_turns": 60}
SECOND_VERSIONS = {
    "light_grid4.v2": "4e5e9587e2546e69",
    "learned.v2": "b2b979db89c9b34c",
    "champion.v2": "adbd38da96717d8a",
    "grid4_order.v2": "aa0b12278c8ad2cf",
    "grid4_gains.v2": "ac8e69cbfaa5ece9",
}


def test_every_embedded_model_is_listed_with_its_hash_and_its_versions_in_order():
    files = {path for path in EMBEDDED_FOLDER.rglob("*.*") if path.is_file() and not path.name.startswith("play_")}
    others = {EMBEDDED_FOLDER / name for name in ("models.json", "scores.json", "known_drawings.safetensors")}
    assert {model.path for model in all_models()} == files - others
    assert [rebuild.hash_of(model.kind, model.path) for model in all_models()] == [one.hash for one in all_models()]
    for name in {model.name for model in all_models()}:
        versions = [model.version for model in all_models() if model.name == name]
        assert versions == list(range(1, len(versions) + 1))
        assert model_named(name).version == versions[-1]


def test_the_second_versions_never_change():
    """The first are held by the files of `tests/release`."""
    assert {model.full_name: model.hash for model in all_models() if model.version == 2} == SECOND_VERSIONS


def test_a_name_with_a_version_serves_wherever_the_plain_one_does(pixo):
    assert pixo_ai.load_classifier("weak.v1").hash == model_named("weak").hash
    assert pixo_ai.load_deck(eyes="weak.v1").hash == pixo_ai.load_deck(eyes="weak").hash
    for name in ("learned", "learned.v1"):
        assert pixo_ai.load_hand(name).hash == model_named(name).hash
    for name in ("champion", "champion.v1", "drafter.v1"):
        assert pixo_ai.load_agent(name).learned["hash"] == model_named(name).hash
    on_strokes = pixo_ai.load_agent("pretrained.v1", task="reveal", pattern="strokes")
    assert on_strokes.learned["hash"] == model_named("strokes_policy").hash
    pixo("compare", "agents=[old]", "+parts.old._target_=champion.v1", "field=greedy@weak.v1", "games=4", "out=run")
    assert model_named("champion.v1").hash in pixo_ai.load_run("run").manifest["hashes"].values()
    assert "Did you mean 'champion.v" in pixo("compare", "agents=[champion.v9]", fails=True)


def test_the_default_eyes_of_the_environments_are_first_versions():
    assert {model_named(eyes_for(PATTERNS[name])).version for name in ("quadrants", "grid4", "strokes")} == {1}
    sizes = [
        gymnasium.make("pixo_ai:PixoReveal-v0", pattern="grid4", data="doodles", observe="features", **eyes).slices
        for eyes in ({}, {"eyes": "light_grid4.v1"}, {"eyes": "light_grid4"})
    ]
    assert sizes[0] == sizes[1] != sizes[2]


def test_a_drawer_is_checked_against_unrelated_eyes_whatever_its_own_are_called():
    played = pixo_ai.compare("tactician@drafts=2@sharp.v1", "tactician", **SHORT)
    assert [row["eyes"] for row in played.results()["held_out"]] == ["weak"]


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_stopped_run_goes_on_with_the_version_that_it_began_with(pixo, monkeypatch, workers):
    def stop(*_):
        raise KeyboardInterrupt

    with using_versions({}), monkeypatch.context() as patch:
        patch.setattr(Piece, "save", stop)
        with pytest.raises(KeyboardInterrupt):
            pixo_ai.compare("champion", "greedy", out="old", **SHORT)
    manifest = json.loads(Path("old/manifest.json").read_text())
    assert manifest.pop("versions_of_models") == {}
    Path("old/manifest.json").write_text(json.dumps(manifest))  # as the releases before versions wrote it
    pixo("compare", "resume=old", f"workers={workers}")
    for name, folder in (("champion.v1", "first"), ("champion", "newest")):
        pixo_ai.compare(name, "greedy", out=folder, **SHORT)
    old, first, newest = (
        pixo_ai.load_run(name).table("games").drop(columns="agent") for name in ("old", "first", "newest")
    )
    assert old.equals(first)
    assert not old.equals(newest)
    assert pixo_ai.load_run("newest").manifest["versions_of_models"]["champion"] == 2


@pytest.mark.parametrize("versions", [{"champion": 99}, {"unheard_of": 2}, {"champion": "2"}, ["champion"]], ids=str)
def test_a_version_that_we_lack_is_refused(versions):
    with pytest.raises(pixo_ai.PixoError, match="Upgrade pixo-ai"), using_versions(versions):
        pass
    assert versions_in_force()["champion"] == 2


def test_a_stored_drafter_keeps_the_mover_that_it_was_made_with(tmp_path):
    weights, header = load_arrays(model_named("drafter").path, "drafter")
    about = {"features": header["features"], "about": header["about"] | {"mover": "champion"}}
    save_arrays(tmp_path / "mine.safetensors", "drafter", weights, about)
    assert (
        pixo_ai.load_agent(tmp_path / "mine.safetensors").agent.mover.learned["hash"] == model_named("champion.v1").hash
    )


def test_pixo_models_lists_them_all_and_gives_a_recipe(pixo):
    listed = pixo("models")
    assert all(model.full_name in listed and model.hash in listed for model in all_models())
    assert "experiment=hand" in pixo("models", "learned.v1")
    rows = json.loads(pixo("models", "champion.v1", "champion", "--json"))
    assert [(row["version"], row["is_newest"]) for row in rows] == [(1, False), (2, True)]
    assert "Did you mean 'champion'" in pixo("models", "champoin", fails=True)


@pytest.mark.parametrize("model", all_models(), ids=lambda model: model.full_name)
def test_a_recipe_is_of_commands_that_we_have_and_ends_in_its_file(model):
    for program, *arguments in map(shlex.split, model.recipe):
        if program == "pixo":
            compose_config(arguments[0], checked_overrides(arguments[0], arguments[1:]))
        elif program == "python":
            module = arguments[1].removeprefix("scripts.")
            assert (rebuild.CLONE / "scripts" / f"{module}.py").is_file()
            if script := {"fitting": fitting, "packing": packing}.get(module):
                script.parser().parse_args(arguments[2:])
    assert "OUT" in model.recipe[-1].split()


@pytest.mark.slow
def test_a_rebuilt_fit_is_the_shipped_one(tmp_path):
    rebuild.main(["strokes_order", "--folder", str(tmp_path)])
    shipped = model_named("strokes_order").path
    made, ours = (load_arrays(path, "order")[0] for path in (tmp_path / "made" / shipped.name, shipped))
    assert made.keys() == ours.keys()
    assert all(np.allclose(made[name], ours[name]) for name in ours)


@pytest.mark.parametrize(
    ("arguments", "message"), [(["sharp"], "needs --drawings"), (["sharp", "--ship"], "never changes")]
)
def test_a_rebuild_that_cannot_be_is_refused_before_it_begins(tmp_path, capsys, arguments, message):
    with pytest.raises(SystemExit):
        rebuild.main([*arguments, "--folder", str(tmp_path / "work")])
    assert message in capsys.readouterr().err
    assert not (tmp_path / "work").exists()


def test_shipping_a_new_version_copies_it_in_and_notes_its_hash(tmp_path, monkeypatch):
    old = model_named("drafts")
    shutil.copy(old.path, tmp_path / "given.json")
    new = replace(old, version=2, file="drafts.v2.json", hash="", recipe=["cp given.json OUT"])
    monkeypatch.setattr(models, "EMBEDDED_FOLDER", tmp_path / "embedded")
    monkeypatch.setattr(rebuild, "REGISTRY", tmp_path / "models.json")
    for module in (models, rebuild):
        monkeypatch.setattr(module, "all_models", lambda: (old, new))
    rebuild.main(["drafts", "--folder", str(tmp_path), "--ship"])
    assert new.path.read_bytes() == (tmp_path / "given.json").read_bytes()
    assert [entry["hash"] for entry in json.loads(rebuild.REGISTRY.read_text())] == [old.hash] * 2
