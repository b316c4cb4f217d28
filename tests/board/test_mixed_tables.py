import itertools
from collections import Counter

import numpy as np
import pytest

from pixo_ai import Agent, PixoError, compare, load_run
from pixo_ai.tasks.board.tournament import evaluation
from pixo_ai.tasks.board.tournament.fields import drawn_tables
from pixo_ai.tasks.board.tournament.ratings import Ratings

SHORT = {"sector_length": 3, "shortcut_from": 0, "shortcut_to": 2, "split": "play_val"}
TABLE = ["greedy", "random", "threshold"]
FIVE = [*TABLE, "information", "tactician"]


def test_every_seating_of_a_table_is_played_equally_often_however_it_is_listed():
    played = compare("information", [TABLE], 48, records=48, **SHORT)
    (match,) = played.matches
    seatings = [record[0]["agents"] for record in match.outcomes.records]
    assert Counter(map(tuple, seatings)) == dict.fromkeys(itertools.permutations(["information", *TABLE]), 2)
    for game, seating, record in zip(played.games(), seatings, match.outcomes.records, strict=True):
        assert game["opponents"] == " + ".join(np.roll(seating, -game["seat"])[1:])
        assert game["won"] == (seating[record[-1]["winner"]] == "information")
    assert match.field == "greedy + random + threshold"
    reordered = compare("information", {"scripts": TABLE[::-1]}, 48, records=48, **SHORT).matches[0]
    assert (reordered.field, reordered.outcomes.records) == ("scripts", match.outcomes.records)


def test_a_table_from_the_command_line_names_its_privileged_member(pixo):
    said = pixo("compare", "agents=[greedy]", "field=[random, [greedy@weak, oracle, oracle]]", "games=8", "out=run")
    assert "greedy@weak + oracle + oracle" in said
    assert load_run("run").table("matches")["privileged"].tolist() == ["", "oracle"]


@pytest.mark.parametrize(
    ("agents", "field", "message"),
    [
        ("greedy", [TABLE[:2]], "lists 2 agents, but players=4 needs 3"),
        ("greedy", [["mixed", "greedy", "greedy"]], "plain list of agents"),
        ("greedy", [[TABLE, "greedy", "greedy"]], "plain list of agents"),
        ("greedy", "mixed", "at least two"),
    ],
)
def test_a_field_that_cannot_be_seated_is_refused(agents, field, message):
    with pytest.raises(PixoError, match=message):
        compare(agents, field, 8)


@pytest.mark.parametrize("agents", [FIVE, FIVE[:3]])
def test_drawn_tables_agree_with_their_records(agents):
    played = compare(agents, "mixed", 80, records=100, **SHORT)
    records = {record[0]["seed"]: record for record in played.mixed.outcomes.records}
    assert all(len(set(record[0]["agents"])) == min(len(agents), 4) for record in records.values())
    for game in played.games():
        seating = records[game["seed"]][0]["agents"]
        assert " + ".join(np.roll(seating, -game["seat"])) == f"{game['agent']} + {game['opponents']}"
        assert game["winner"] == records[game["seed"]][-1]["winner"]
    wins = Counter(record[0]["agents"][record[-1]["winner"]] for record in records.values())
    assert {row["agent"]: row["wins"] for row in played.ratings()} == {agent: wins[agent] for agent in agents}
    assert played.ratings()[-1]["agent"] == "random"
    if len(agents) > 4:
        for match in played.matches:
            own = [(record, record[0]["agents"]) for record in records.values() if match.agent in record[0]["agents"]]
            guesses = [
                line
                for record, names in own
                for line in record
                if line["event"] == "guess" and names[line["seat"]] == match.agent
            ]
            assert sum(match.row()["style"]["guesses"]) == pytest.approx(len(guesses) / len(own))


def test_drawn_tables_favour_no_agent_place_or_neighbour():
    tables, counts = drawn_tables(np.arange(60_000), 5, 4)
    seen = np.array(list(Counter(map(tuple, tables)).values()))
    assert len(seen) == 120 and counts.all() and np.abs(seen - 500).max() < 90


def simulated(strengths, tables, rng, spoils=1.0):
    """Games of Luce's model, but that agent 0 is `spoils` times as strong at a table with agent 1."""
    lineups, _ = drawn_tables(rng.integers(2**53, size=tables), len(strengths), 4)
    chances = np.array(strengths)[lineups] * np.where((lineups == 0) & (lineups == 1).any(1)[:, None], spoils, 1)
    winners = (np.log(chances)[:, None] + rng.gumbel(size=(tables, 4, 4))).argmax(2)
    return Ratings(lineups, winners, len(strengths))


def test_ratings_recover_the_strengths_of_luces_model():
    fit = simulated([1.5, 1, 0.5], 1500, np.random.default_rng(0))
    assert [rating for rating, _, _ in fit.estimates()] == pytest.approx([1.5, 1, 0.5], abs=0.06)
    assert fit.predicted(0, [2, 2, 2])[0] == pytest.approx(0.5, abs=0.03)


def test_an_agent_that_never_wins_and_games_that_nobody_wins_give_wide_intervals():
    _, low, high = simulated([1, 1, 1, 1, 1e-9], 25, np.random.default_rng(0)).estimates()[-1]
    assert low < 1e-3 and 0.1 < high < 0.4
    for row in compare(TABLE, "mixed", 8, max_turns=2).ratings():
        assert row["low"] < 0.01 and row["high"] > 2.99


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strengths", "tables", "spoils"),
    [
        ([1.6, 1.4, 1, 0.99, 0.01], 50, 1),
        ([1.6, 1.4, 1, 0.7, 0.3], 200, 1),
        ([1.3, 0.7], 25, 1),
        ([1, 1, 1, 1, 1, 1, 1, 1], 100, 0.05),
    ],
)
def test_the_intervals_of_ratings_cover(strengths, tables, spoils):
    rng = np.random.default_rng(0)
    truth = strengths if spoils == 1 else len(strengths) * simulated(strengths, 40_000, rng, spoils).shares
    fits = [simulated(strengths, tables, rng, spoils) for _ in range(300)]
    covered = np.mean(
        [[low <= true <= high for true, (_, low, high) in zip(truth, fit.estimates(), strict=True)] for fit in fits], 0
    )
    together = [
        all(low <= truth[a] - truth[b] <= high for (a, b), ((_, low, high), _) in fit.differences().items())
        for fit in fits
    ]
    assert covered.min() > 0.91 and 0.935 < covered.mean() < 0.98 and np.mean(together) > 0.93


@pytest.mark.slow
@pytest.mark.parametrize("field", ["mixed", [TABLE]], ids=["drawn", "fixed"])
def test_processes_and_an_interruption_change_no_result(tmp_path, monkeypatch, field):
    class Stops(Agent):
        batches, keeps_games_apart = 0, True

        def prepare(self, briefing):
            Stops.batches += 1
            if Stops.batches == 3:
                raise KeyboardInterrupt

        def act(self, decisions):
            return decisions.sample(decisions.mask)

    monkeypatch.setattr(evaluation, "GAMES_A_PIECE", 8)
    settings = {"agents": [Stops(), "greedy", "information"], "field": field, "games": 32, "records": 9, **SHORT}
    with pytest.raises(KeyboardInterrupt):
        compare(**settings, out=tmp_path / "stopped")
    resumed = compare(**settings, resume=tmp_path / "stopped")
    assert Stops.batches == 5
    whole = compare(**settings, workers=2)
    assert resumed.results() == whole.results() and list(resumed.games()) == list(whole.games())
