"""Agents that draw: how they choose, and what a tournament says of them."""

import numpy as np
import pytest

import pixo_ai
from pixo_ai.core.errors import PixoError
from pixo_ai.core.paths import shipped
from pixo_ai.drawings.doors import DOORS
from pixo_ai.runs.api import compare
from pixo_ai.tasks.board.agents.drafting.drafter import Drafter
from pixo_ai.tasks.board.agents.loading import load_player
from tests.board.test_drafts import Strokes

pytestmark = pytest.mark.filterwarnings("ignore::pixo_ai.core.errors.PixoWarning")
QUICK = {"split": "play_val", "held_out": False}


def counted_from(record, seat, is_named):
    """A drawer's figures in one game, from the events alone."""
    guessed, boxes, fills = np.zeros(DOORS + 1), {}, []
    for line in record:
        if line["event"] == "fill":
            boxes[line["box"]] = {"drawer": line["drawer"], "open": 0}
            fills += [is_named[line["drawing"]]] * (line["drawer"] == seat)
        elif line["event"] == "door":
            boxes[line["box"]]["open"] += 1 if line["open"] else -1
        elif line["event"] == "guess" and line["correct"] and boxes[line["box"]]["drawer"] == seat:
            guessed[boxes[line["box"]]["open"]] += 1
    return np.array([*guessed, len(fills), sum(fills)])


def test_a_drawers_figures_are_those_of_its_records():
    tournament = compare("tactician@drafts=4", "greedy@weak", 48, records=48, players=3, **QUICK)
    deck = pixo_ai.load_deck(split="play_val", eyes="weak")
    is_named = dict(zip(deck.ids, deck.true_rank[:, 15] == 0, strict=True))
    records = tournament.matches[0].outcomes.records
    *guessed, fills, named = sum(counted_from(record, game % 3, is_named) for game, record in enumerate(records))
    (row,) = tournament.results()["drawers"]
    assert guessed[DOORS] > 0
    assert row["guessed"] == pytest.approx(np.array(guessed) / fills)
    assert row["points"] == pytest.approx(2 * sum(guessed[:DOORS]) / 48)
    assert row["points_given"] == pytest.approx(np.dot(guessed, [4, 3, 2, 1, 4]) / 48)
    assert (row["drawings"], row["named"]) == pytest.approx((fills / 48, named / fills))


def test_a_drawer_also_meets_eyes_that_it_never_used():
    settings = {"games": 24, "split": "play_val"}
    results = compare(["tactician@drafts=8", "greedy"], "tactician", **settings).results()
    (check,) = results["held_out"]
    assert len(results["matches"]) == 2
    assert check["eyes"] != "sharp"
    direct = compare(["tactician@drafts=8", "tactician"], f"tactician@eyes={check['eyes']}", **settings).results()
    assert [check["win_rate"], check["control_win_rate"]] == [row["win_rate"] for row in direct["matches"]]
    assert [check["named"], check["control_named"]] == [row["named"] for row in direct["drawers"]]
    assert "held_out" not in direct


@pytest.mark.parametrize("agent", ["greedy", "pretrained", "oracle", "pretrained@guess=words"])
def test_every_kind_of_agent_can_sit_at_a_seat_with_drafts(agent):
    record = compare(f"{agent}@drafts=8", "random", 4, records=1, max_turns=8, **QUICK).matches[0].outcomes.records[0]
    taken = [line["drafts"].index(line["drawing"]) for line in record[1:] if "drafts" in line]
    assert taken
    assert any(taken) != agent.startswith("pretrained")


@pytest.mark.parametrize("agent", ["tactician@drafts=8", "drafter"])
def test_a_drawer_draws_badly_with_three_players_and_well_with_six(agent):
    def given_for_each(agent, players):
        row = compare(agent, "tactician", 60, players=players, **QUICK).results()["drawers"][0]
        return row["guessed"][1]

    assert given_for_each(agent, 3) < given_for_each("tactician", 3) - 0.1
    assert given_for_each(agent, 6) > given_for_each("tactician", 6)


@pytest.mark.slow
def test_a_users_hand_is_recorded_and_reported(tmp_path):
    settings = {"data": "doodles", "eyes": "weak", "hand": Strokes(), "drafts": 2, "games": 4, "max_turns": 20}
    pixo_ai.compare("greedy", out=tmp_path / "run", **settings)
    run = pixo_ai.load_run(tmp_path / "run")
    assert any(name.startswith("hand (") for name in run.manifest["hashes"])
    assert run.results["agents"]["greedy"]["drafts"] == "2"
    assert len(run.table("held_out")) == len(run.table("drawers")) == 1
    assert "Against guessers with other eyes" in (tmp_path / "run/report.html").read_text()


def test_a_drafters_file_cannot_name_code(tmp_path):
    drafter = load_player("drafter").agent
    assert shipped("data/embedded/drafter.safetensors").stat().st_size < 400_000
    Drafter(drafter.weights, drafter.mover, {"mover": "os:abort"}).save(tmp_path / "bad")
    with pytest.raises(PixoError, match="unknown mover of a drafter"):
        load_player(tmp_path / "bad")


@pytest.mark.slow
@pytest.mark.parametrize(("players", "least"), [(3, 0.40), (4, 0.265), (6, 0.22)])
def test_drafts_pay(players, least):
    assert (
        compare("tactician@drafts=8", "tactician", 4000, players=players, **QUICK).matches[0].row()["win_rate"] > least
    )
