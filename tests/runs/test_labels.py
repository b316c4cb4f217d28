"""A name that is given from Python hides nothing else of that name."""

from itertools import product

import gymnasium
import numpy as np
import pytest
from omegaconf import OmegaConf

from pixo_ai import PixoError, compare, load_run

QUICK = {"games": 200, "split": "play_val"}


def match_of(*arguments, **settings):
    return compare(*arguments, **QUICK | settings).results()["matches"][0]


@pytest.mark.parametrize("label", ["greedy", "sharp", "dealt", "quadrants", "self"])
def test_a_label_replaces_no_built_in(label):
    expected, found = (match_of({name: "greedy@weak"}, "greedy") for name in ("mine", label))
    assert found["win_rate"] == expected["win_rate"] < 0.15
    assert (found["agent"], found["field"]) == (label, "greedy (field)" if label == "greedy" else "greedy")


def test_a_function_with_a_built_ins_name_is_not_that_built_in():
    def greedy(observation, mask):
        return mask.argmax()

    assert match_of(greedy, "greedy", games=40)["win_rate"] < 0.1
    with pytest.raises(PixoError, match="two agents are called greedy"):
        compare([greedy, "greedy"], "random", **QUICK)


def test_a_run_knows_what_its_labels_stood_for(tmp_path):
    compare({"mine": "greedy"}, "random", 8, split="play_val", out=tmp_path / "run")
    assert load_run(tmp_path / "run").manifest["hashes"]["agent (mine)"] == "greedy"
    with pytest.raises(PixoError, match=r"have changed .*agent \(mine\)"):
        compare({"mine": "tactician"}, "random", 8, split="play_val", resume=tmp_path / "run")


def test_omegaconfs_lists_and_dicts_are_taken_as_plain_ones():
    plain = {"agents": {"mine": "greedy"}, "field": ["random"], "eyes": ["sharp", "weak"] * 2, "games": 8}
    assert compare(**OmegaConf.create(plain)).results() == compare(**plain).results()
    given = OmegaConf.create({"agents": ["fixed", "stopping"], "cost": [0.2, 0.4], "opponents": ["random"] * 3})
    returns = compare(given.agents, task="reveal", cost=given.cost, curve=[], **QUICK).results()["returns"]
    assert [(row["agent"], row["cost"]) for row in returns] == list(product(given.agents, given.cost))
    observation, _ = gymnasium.make("pixo_ai:PixoReveal-v0", cost=given.cost).reset(seed=0)
    assert observation[-1] in np.float32([0.2, 0.4])
    envs = [
        gymnasium.make("pixo_ai:Pixo-v0", opponents=kind(given.opponents), eyes=kind(plain["eyes"]))
        for kind in (lambda values: OmegaConf.create(list(values)), list)
    ]
    assert envs[0].reset(seed=3)[0].tolist() == envs[1].reset(seed=3)[0].tolist()
