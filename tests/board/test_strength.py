"""Each agent and each tuning must beat what it claims to improve on. All play is seeded, and on play_val."""

import pytest

from pixo_ai import compare
from pixo_ai.tasks.board.agents.scripted.baselines import Tactician, Threshold, tuned
from pixo_ai.tasks.board.agents.scripted.search import Search
from scripts.break_even import Alone, Contested
from scripts.tuning import tune_tactician, tune_threshold

FAIR = 0.25


def timid():
    """The tactician's weights, but for a taste for passing that costs it half its wins."""
    return tuned("tactician", 0) | {"passing": 1.0}


def least_wins(agent, field, games, **settings):
    """The low end of the win rate's interval."""
    tournament = compare({"agent": agent}, {"field": field}, games, split="play_val", **settings)
    return tournament.results()["matches"][0]["low"]


@pytest.mark.slow
def test_information_opens_better_doors_than_threshold_which_guesses_alike():
    assert least_wins("information", "threshold", 12_000) > FAIR + 0.003


@pytest.mark.slow
def test_search_mends_the_moves_of_a_timid_tactician():
    search = Search(worlds=16)
    search.given = timid()
    assert least_wins(search, Tactician(timid()), 600) > FAIR


@pytest.mark.slow
def test_search_beats_greedy_about_as_the_tactician_does():
    assert least_wins("search", "greedy", 240) > 0.33


@pytest.mark.slow
def test_tuning_improves_a_timid_tactician():
    weights = tune_tactician(0, generations=3, start=timid(), pairs=24, deals=16)
    assert weights["passing"] < 0.95
    assert least_wins(Tactician(weights), Tactician(timid()), 3000) > FAIR + 0.02


@pytest.mark.slow
def test_tuning_finds_a_threshold_that_beats_a_lower_and_a_higher_one():
    best = tune_threshold(penalty=2, deals=40)
    for other in (0.1, 0.7):
        assert least_wins(Threshold(best), Threshold(other), 600, wrong_guess_penalty=2) > FAIR


def test_a_break_even_rule_makes_the_buzzer_policy_pass_more():
    agents = ["pretrained_buzzer", Contested(), Alone()]
    matches = compare(agents, "greedy", 80, wrong_guess_penalty=1, split="play_val").results()["matches"]
    free, contested, alone = (sum(match["style"]["passes"]) for match in matches)
    assert free < contested < alone
