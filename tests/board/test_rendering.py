import copy

import gymnasium
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from pettingzoo.test import render_test

from pixo_ai import pixo_v0
from pixo_ai.core.errors import PixoWarning


@pytest.fixture(autouse=True)
def no_display():
    pyplot.switch_backend("agg")


def test_pettingzoos_render_test_passes():
    render_test(pixo_v0.env)


@pytest.mark.parametrize("make", [gymnasium.make, lambda name, **settings: gymnasium.make_vec(name, 2, **settings)])
def test_with_no_display_every_step_is_printed(make, capsys):
    env = make("pixo_ai:Pixo-v0", render_mode="human")
    with pytest.warns(PixoWarning, match="prints the game as text"):
        env.reset(seed=0)
    env.step(env.action_masks().argmax(-1))
    assert env.render() is None
    assert capsys.readouterr().out.count("to act") == 3
    assert not pyplot.get_fignums()


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_a_window_shows_the_latest_picture_until_it_is_closed(monkeypatch, capsys):
    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "any")
    monkeypatch.setattr("pixo_ai.harness.camera.RENDER_FPS", 1000)
    watched, filmed = (pixo_v0.env(players=6, render_mode=mode) for mode in ("human", "rgb_array"))
    for env in (watched, filmed):
        env.reset(seed=0)
        env.step(env.last()[0]["action_mask"].argmax())
    assert np.array_equal(pyplot.gcf().axes[0].images[0].get_array(), filmed.render())
    copy.deepcopy(watched)
    assert len(pyplot.get_fignums()) == 1
    watched.close()
    assert not pyplot.get_fignums()
    watched.render()
    pyplot.close("all")  # as the user might
    watched.render()
    assert not pyplot.get_fignums()
    assert not capsys.readouterr().out
