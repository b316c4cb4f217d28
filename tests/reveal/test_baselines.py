import itertools

import numpy as np
import pytest

import pixo_ai
from pixo_ai.core.arrays import read_header
from pixo_ai.core.models import all_models, model_named
from pixo_ai.drawings.patterns import PATTERNS, QUADRANTS
from pixo_ai.eyes.loading import eyes_file, eyes_for
from pixo_ai.tasks.reveal.agents import fits
from pixo_ai.tasks.reveal.agents.gains import GainsConfig
from pixo_ai.tasks.reveal.agents.loading import RevealRoster
from pixo_ai.tasks.reveal.agents.orders import FixedViews, fit_views
from pixo_ai.tasks.reveal.agents.stopping import fit_chain
from pixo_ai.tasks.reveal.playing import deal_drawings, play_drawings
from pixo_ai.tasks.reveal.task import Reveal
from tests.reveal.parts import OwnTraining, setup_on, signpost_viewer


def play(agent, setup):
    return play_drawings(RevealRoster(QUADRANTS).load(agent), setup, deal_drawings(setup.viewer, 0))


def test_each_baseline_gains_what_it_should_where_one_region_points_to_another(monkeypatch, tmp_path):
    monkeypatch.setenv("PIXO_CACHE", str(tmp_path))
    monkeypatch.setattr("pixo_ai.tasks.reveal.agents.gains.GainsConfig", lambda **_: GainsConfig(width=32, rounds=4))
    training, viewer = OwnTraining(signpost_viewer()), signpost_viewer(seed=1)
    played = {name: play(name, setup_on(viewer, training)) for name in ("fixed", "stopping", "adaptive")}
    assert [one.is_right.all() for one in played.values()] == [True] * 3
    assert [one.opened.mean() for one in played.values()] == pytest.approx([1, 0.75, 0.5], abs=0.01)
    named = [play(name, setup_on(viewer, training, 0, budget=2)).is_right.mean() for name in played]
    assert named == pytest.approx([0.5, 0.5, 1], abs=0.03)
    assert [play(name, setup_on(viewer, training, 2.5)).opened.max() for name in played] == [0] * 3


def test_backward_induction_sees_past_a_region_that_adds_nothing():
    confidences = np.tile([0.1, 0.1, 0.9], (1000, 1))
    chain = fit_chain(confidences, np.arange(1000)[:, None] < 1000 * confidences, np.full((1000, 2), 0.5))
    state = chain.states(np.arange(3), confidences[0], np.zeros(3))
    assert chain.goes_on(0.79)[np.arange(3), state].tolist() == [True, True, False]
    assert chain.goes_on(0.81)[np.arange(3), state].tolist() == [False, True, False]


def test_the_search_finds_the_best_views_and_order_of_quadrants():
    viewer = Reveal(split="play_val").conditions.setup_for({}).viewer
    found, accuracies = fit_views(viewer, np.arange(len(viewer)), 6), (viewer.deck.true_rank == 0).mean(0)
    for cost in (0, 0.4, 0.7, 2):
        assert found.best(cost) == (accuracies - cost * np.bitwise_count(np.arange(16)) / 4).argmax()
    orders = itertools.permutations(range(4))
    assert tuple(found.order) == max(orders, key=lambda order: accuracies[np.cumsum(1 << np.array(order))].sum())


def test_the_frontier_leaves_out_views_that_no_cost_would_choose():
    views = FixedViews(np.array([0, 1, 3, 7, 15]), np.arange(5) / 4, np.array([0, 0.1, 0.5, 0.6, 0.6]), np.arange(4))
    assert views.frontier().tolist() == [0, 3, 7]


@pytest.mark.parametrize("budget", [None, 2])
def test_the_oracle_takes_each_drawings_best_view(budget):
    setup = Reveal(split="play_val", cost=0.4, budget=budget).conditions.setup_for({})
    counts = np.bitwise_count(np.arange(16))
    returns = ((setup.viewer.deck.true_rank == 0) - 0.1 * counts)[:, counts == (counts if budget is None else budget)]
    assert play("oracle", setup).returns.mean() == pytest.approx(returns.max(1).mean())


@pytest.mark.slow
def test_every_baseline_plays_a_grid_and_unequal_masks_and_the_oracle_leads(modes, monkeypatch):
    monkeypatch.setattr("pixo_ai.tasks.reveal.agents.gains.GainsConfig", lambda **_: GainsConfig(rounds=1, updates=2))
    for settings in (modes["grid3"] | {"budget": 3}, modes["masks"] | {"cost": 0.1}):
        results = pixo_ai.compare(task="reveal", curve=[0.5], **settings).results()
        *honest, oracle = results["returns"]
        assert [row["privileged"] for row in results["returns"]] == [False] * 4 + [True]
        assert oracle["mean_return"] >= max(row["mean_return"] for row in honest)
        assert results["agents"]["adaptive"]["observe"] == "features"


def test_a_folder_with_nothing_to_fit_on_is_explained_and_others_still_play(modes):
    settings = modes["grid3"] | {"task": "reveal", "split": "all"}
    with pytest.raises(pixo_ai.PixoError, match="split=all puts them all in play"):
        pixo_ai.compare("stopping", **settings)
    assert pixo_ai.compare("random", **settings).results()["frontier"] == []


@pytest.mark.parametrize("pattern", ["quadrants", "strokes", "grid4"])
def test_what_we_ship_was_fitted_on_the_eyes_that_we_ship(pattern):
    eyes = read_header(eyes_file(eyes_for(PATTERNS[pattern])), "eyes")["hash"]
    for kind in (fits.ORDER, fits.GAINS):
        header = read_header(model_named(f"{pattern}_{kind}.v1").path, kind)
        assert (header["eyes"], header["pattern"], len(header["words"])) == (eyes, PATTERNS[pattern].hash, 345)
    learned = read_header(model_named(f"{pattern}_policy").path, "policy")["learned"]
    assert (learned["eyes"], learned["split"]) == ([eyes], "play_train")
    first_versions = [model.path for model in all_models() if model.file.startswith("reveal/") and model.version == 1]
    assert sum(path.stat().st_size for path in first_versions) < 1_200_000


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_of_the_grids_eyes_gets_its_own_fits(version):
    task = Reveal(pattern="grid4", eyes=f"light_grid4.v{version}", data="doodles")
    training = task.conditions.setup_for({}).training
    for kind in (fits.ORDER, fits.GAINS):
        assert fits._shipped(training, kind) == model_named(f"grid4_{kind}.v{version}").path
