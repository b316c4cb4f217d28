"""The public names, and runs as Python sees them."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

import pixo_ai
from pixo_ai import PixoError
from pixo_ai.core.paths import shipped
from pixo_ai.drawings.source import Source
from tests.helpers import HOUSE

BRIEF = {"steps": 200, "games": 8, "max_turns": 25, "split": "play_val", "baselines": []}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_name_that_an_editor_knows_is_there():
    stub = ast.parse(Path(pixo_ai.__file__).with_suffix(".pyi").read_text())
    names = [alias.name for node in stub.body if isinstance(node, ast.ImportFrom) for alias in node.names]
    assert sorted(names) == dir(pixo_ai)
    assert [getattr(pixo_ai, name).__name__.rpartition(".")[2] for name in names] == names


def test_scripted_play_needs_no_torch():
    code = "import sys, pixo_ai; pixo_ai.compare('greedy', games=4); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_training_gives_its_tables_and_figures_after_a_move():
    run = pixo_ai.train(experiment="plain_ppo", **BRIEF | {"baselines": ["random"]}, ppo={"entropy": 0.5}, out="a")
    assert (run.config["ppo"]["entropy"], run.config["ppo"]["lookahead"]) == (0.5, False)
    assert run.results["training"]["story"].startswith("Plain PPO, with features=raw, network=mlp")
    assert pixo_ai.compare([run], "greedy", 4, max_turns=9).matches[0].agent == "a"
    shutil.move("a", "moved")
    run = pixo_ai.load_run("moved")
    assert run.tables == ["matches", "differences", "splits", "seating", "styles", "drawers", "games", "metrics"]
    assert {"clip_fraction", "explained_variance"} < set(run.table("metrics"))
    assert run.table("games").groupby("agent")["won"].mean()["policy"] == run.table("matches")["win_rate"][0]
    assert run.latex("matches") == Path("moved/matches.tex").read_text()
    assert all(r"\toprule" in run.latex(name) for name in run.tables)
    assert all(run.figure(name).axes for name in run.figures)
    with pytest.raises(PixoError, match="Did you mean 'matches'"):
        run.table("match")


def test_a_reveal_draws_its_figures_again_without_its_eyes():
    class Even:
        words = ("sun", "star")

        def predict(self, sheets):
            return np.full((len(sheets), 2), 0.5)

    pixo_ai.reveal(eyes=Even(), data="doodles", words=Even.words, out="a")
    run = pixo_ai.load_run("a")
    assert run.tables == ["views", "open_doors", "shapley", "drawings"]
    whole = run.table("drawings").query("doors == 15")
    assert (whole["rank"] == 1).mean() == run.table("open_doors")["top1"][4]
    assert run.figure("accuracy_by_doors").axes
    assert "source (Even)" in run.manifest["hashes"]


@pytest.mark.parametrize("name", ["policy", "tournament", "reveal", "eyes"])
def test_a_run_of_the_first_release_loads(name):
    shutil.copytree(shipped("tests/release/frozen/e44b8ef/stored"), ".", dirs_exist_ok=True)
    run = pixo_ai.load_run(name)
    assert all(len(run.table(table)) for table in run.tables)
    assert "Report" in repr(run)
    if name != "reveal":
        assert run.figure(run.figures[0]).axes


def test_compare_takes_presets_and_writes_a_folder_only_on_request():
    alone = pixo_ai.compare({"=x": "greedy@weak"}, "greedy", 8, setting="buzzer", data=Source(), players=np.int64(3))
    assert (alone.rules.wrong_guess_penalty, alone.agents["=x"]["eyes"], list(Path().iterdir())) == (1, "weak", [])
    kept = pixo_ai.compare({"=x": "greedy@weak"}, "greedy", 8, setting="buzzer", players=3, out=Path("a"))
    assert pixo_ai.load_run("a").results == kept.results() == alone.results()
    assert set(pixo_ai.load_run("a").table("games")["agent"]) == {"=x"}
    with pytest.raises(PixoError, match="Did you mean 'players'"):
        pixo_ai.compare("greedy", player=3)


def test_compare_works_inside_a_users_own_hydra_app():
    import hydra

    Path("app.yaml").write_text("mine: 1\n")
    with hydra.initialize_config_dir(str(Path.cwd()), version_base="1.3"):
        assert pixo_ai.compare("greedy", games=4, max_turns=5).matches
        assert hydra.compose("app").mine == 1


def test_a_result_on_the_deck_that_agents_fit_on_has_a_caveat():
    for split, has_caveat in (("play_train", True), ("play_val", False)):
        caveats = pixo_ai.compare("greedy", games=4, split=split).caveats
        assert any("true words included" in caveat for caveat in caveats) == has_caveat


def test_decks_and_sheets():
    assert pixo_ai.load_deck("play_val", "weak").about["split"] == "play_val"
    shown = []

    class Spy:
        words, size = ("house", "sun"), 32

        def predict(self, sheets):
            shown.append(sheets)
            return np.full((len(sheets), 2), 0.5)

    pixo_ai.load_classifier(Spy()).predict([HOUSE], doors="PO")
    assert np.array_equal(pixo_ai.sheets([HOUSE], doors="PO", size=32), shown[-1])
    assert (shown[-1][0, :16, 16:] == 128).all()


@pytest.mark.slow
def test_the_config_says_what_really_ran_and_the_same_call_resumes():
    asked = BRIEF | {"experiment": "lookahead", "ppo": {"recurrent": True, "width": 8}}
    run = pixo_ai.train(**asked, out="a")
    stored = yaml.safe_load(Path("a/config.yaml").read_text())["ppo"]
    assert (stored["lookahead"], stored["gae_lambda"], run.manifest["adjusted"]["ppo.lookahead"]) == (False, 0.3, True)
    assert "a lookahead on" not in Path("a/report.html").read_text()
    assert pixo_ai.train(**asked, resume="a").results == run.results


def test_an_edited_config_is_neither_resumed_nor_believed():
    pixo_ai.compare("greedy", games=4, max_turns=9, out="a")
    Path("a/config.yaml").write_text(Path("a/config.yaml").read_text().replace("players: 4", "players: 5"))
    assert pixo_ai.load_run("a").config["players"] == 4
    with pytest.raises(PixoError, match=r"was edited \(players: 4 then, 5 now"):
        pixo_ai.compare(resume="a")


def test_a_run_that_was_killed_after_its_manifest_can_be_resumed_or_reused():
    whole = pixo_ai.compare("greedy", games=4, max_turns=9, out="a").results()
    for folder in ("resumed", "reused"):
        Path(folder).mkdir()
        shutil.copy("a/manifest.json", folder)
    assert pixo_ai.compare(resume="resumed").results() == whole
    assert pixo_ai.compare("random", games=4, max_turns=9, out="reused").matches
    Path("other").mkdir()
    Path("other/manifest.json").write_text(json.dumps({"name": "somebody's app"}))
    with pytest.raises(PixoError, match="never overwrites"):
        pixo_ai.compare("random", games=4, out="other")
