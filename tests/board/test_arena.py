import itertools

import numpy as np
import pytest

from pixo_ai import Agent, compare
from pixo_ai.core.intervals import holm, paired_differences
from pixo_ai.harness.statistics import variance_saved, win_rate
from pixo_ai.tasks.board.agents.scripted.baselines import Greedy
from pixo_ai.tasks.board.tournament import evaluation as tournament

SHORT = {"sector_length": 3, "shortcut_from": 0, "shortcut_to": 2, "split": "play_val"}


class Sloppy(Greedy):
    def __init__(self, slips):
        super().__init__()
        self.slips = slips

    def act(self, decisions):
        slips = decisions.streams % 100 < self.slips
        return np.where(slips, decisions.sample(decisions.mask), super().act(decisions))


@pytest.fixture(scope="module", params=[False, pytest.param(True, marks=pytest.mark.slow)], ids=["apart", "duplicate"])
def long_run(request):
    matches = compare({"a": Sloppy(3), "b": Sloppy(25)}, Sloppy(12), 40_000, duplicate=request.param, **SHORT).matches
    return [match.outcomes.won_by_deal for match in matches]


def cut(won, games):
    return won.reshape(-1, games // won.shape[1], won.shape[1])


@pytest.mark.parametrize("games", [80, 200])
def test_a_95_percent_interval_covers_the_true_rate_about_95_percent_of_the_time(long_run, games):
    covered = [low <= won.mean() <= high for won in long_run for _, low, high in map(win_rate, cut(won, games))]
    assert abs(long_run[0].mean() - long_run[1].mean()) > 0.05
    assert 0.93 < np.mean(covered) < 0.98


def test_paired_intervals_hold_together(long_run):
    gap, pairs = (
        long_run[0].mean() - long_run[1].mean(),
        list(zip(*(cut(won, 160) for won in long_run), strict=True)),
    )
    families = [paired_differences(pairs[first : first + 2]) for first in range(0, len(pairs), 2)]
    assert 0.92 < np.mean([all(low <= gap <= high for (_, low, high), _ in family) for family in families]) < 0.99


def test_the_unit_is_the_deal():
    apart = np.random.default_rng(0).random((500, 4)) < 0.3
    together = apart[:, :1].repeat(4, 1)
    assert np.ptp(win_rate(together)) / np.ptp(win_rate(apart)) == pytest.approx(2, abs=0.15)
    assert variance_saved(together) == pytest.approx(-3)
    assert variance_saved(np.eye(4, dtype=bool)) == 1
    assert win_rate(np.zeros((100, 4), bool)).high > 0.02


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_no_win_in_forty_games_rules_out_a_fair_share():
    (row,) = compare("random", "oracle", 40, split="play_val").results()["matches"]
    assert (row["win_rate"], row["deals"], row["variance_saved"]) == (0, 40, None)
    assert 0.07 < row["high"] < 0.11


@pytest.mark.parametrize(("duplicate", "deals"), [(False, [0, 1, 2, 3, 4, 5, 6, 7]), (True, [0, 0, 0, 0, 1, 1, 1, 1])])
def test_the_agent_takes_each_seat_in_turn_and_a_deal_comes_again_only_on_request(duplicate, deals):
    played = compare("tactician", "greedy", 7, records=8, duplicate=duplicate, **SHORT)
    match, games = played.matches[0], list(played.games())
    starts = [record[0] for record in match.outcomes.records]
    assert [start["agents"].index("tactician") for start in starts] == [0, 1, 2, 3] * 2
    assert [start["seed"] for start in starts] == [game["seed"] for game in games]
    assert [game["deal"] for game in games] == deals
    assert len({game["seed"] for game in games}) == len(set(deals))
    assert match.row()["win_rate"] == np.mean(
        [record[-1]["winner"] == game % 4 for game, record in enumerate(match.outcomes.records)]
    )


def test_how_an_agent_plays_agrees_with_its_records():
    match = compare("tactician", "greedy", 40, records=40, wrong_guess_penalty=1, split="play_val").matches[0]
    guesses, right, passes, closings, own_opens = np.zeros(5), np.zeros(5), 0, 0, 0
    for game, record in enumerate(match.outcomes.records):
        closed, drawer = {}, {}
        for before, line in itertools.pairwise(record):
            is_mine = line.get("seat") == game % 4
            if line["event"] == "fill":
                closed[line["box"]], drawer[line["box"]] = 4, line["drawer"]
            elif line["event"] == "door":
                closed[line["box"]] += -1 if line["open"] else 1
                own_opens += is_mine and line["open"] and drawer[line["box"]] == game % 4
            elif line["event"] == "guess" and is_mine:
                guesses[closed[line["box"]]] += 1
                right[closed[line["box"]]] += line["correct"]
                closings += before["event"] == "door" and not before["open"] and before["box"] == line["box"]
            passes += line["event"] == "pass" and is_mine
    style = match.row()["style"]
    assert style["guesses"] == pytest.approx(guesses / 40)
    assert [sum(style["passes"]), style["own_opens"], style["points_to_drawers"]] == pytest.approx(
        [passes / 40, own_opens / 40, right[1:].sum() / 20]
    )
    assert style["closes_before_guessing"] == pytest.approx(closings / guesses.sum())


def test_a_truncated_game_counts_as_not_won():
    row = compare("greedy", games=8, max_turns=3).matches[0].row()
    assert (row["truncated"], row["win_rate"]) == (8, 0)


@pytest.mark.slow
def test_processes_and_an_interruption_change_no_result(tmp_path, monkeypatch):
    class Stops(Agent):
        batches, keeps_games_apart = 0, True

        def prepare(self, briefing):
            Stops.batches += 1
            if Stops.batches == 3:
                raise KeyboardInterrupt

        def act(self, decisions):
            return decisions.sample(decisions.mask)

    monkeypatch.setattr(tournament, "GAMES_A_PIECE", 8)
    alone, spread = (
        compare(["random", "tactician"], games=30, workers=workers, **SHORT).results() for workers in (1, 2)
    )
    assert alone == spread
    settings = {"agents": [Stops()], "field": "random", "games": 32, "records": 9, "split": "play_val"}
    with pytest.raises(KeyboardInterrupt):
        compare(**settings, out=tmp_path / "stopped")
    resumed = compare(**settings, resume=tmp_path / "stopped")
    assert Stops.batches == 5
    assert resumed.results() == compare(**settings).results()
