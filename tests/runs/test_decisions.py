import json

import gymnasium
import numpy as np
import pandas
import pytest

import pixo_ai
from examples.battleships import Battleships
from pixo_ai import Action, PixoError, compare, load_agent, load_run
from pixo_ai.tasks.board.agents.scripted.baselines import Greedy
from pixo_ai.tasks.board.tournament import evaluation
from pixo_ai.tasks.reveal import evaluation as reveal_evaluation

SHORT = {"sector_length": 3, "shortcut_from": 0, "shortcut_to": 2, "split": "play_val"}
EVENTS = {"open": "door", "close": "door", "shortcut": "push", "say": "guess", "push": "push", "guess": "guess"}


def check_against_record(rows, record):
    """Follow the record by hand. Every guess of the seat has a row, and each row says what its line says."""
    seat = rows[0]["seat"]
    doors, words, turn, face = {}, {}, 0, None
    guesses = 0
    for number, line in enumerate(record, 1):
        for row in (row for row in rows if row["line"] == number):
            assert line["event"] == EVENTS.get(row["action"], "pass" if row["action"] == "pass" else "fill")
            assert (row["turn"], seat) == (turn, line.get("seat", line.get("drawer")))
            if line["event"] in ("door", "guess"):
                box = line["box"]
                assert (row["box"], row["doors"], row["true_word"]) == (box, doors[box], words[box])
                assert row["closed"] == 4 - doors[box].bit_count() and 0 < row["confidence"] <= 1
            if line["event"] == "door":
                assert (row["action"] == "open", row["door"]) == (line["open"], line.get("door", face))
            if line["event"] == "guess":
                assert (row["word"], row["correct"]) == (line["word"], line["correct"])
            if row["action"] == "guess":
                guesses += 1
                assert row["points"] == ((row["closed"] or 4) if line["correct"] else -1)
            else:
                assert row["points"] == 0
            if row["action"] == "road_door":
                assert (row["box"], row["door"], row["true_word"]) == (line["box"], line["road_door"], line["word"])
            if line["event"] == "push":
                assert row["target"] == line["target"]
        if line["event"] in ("roll", "skip"):
            turn, face = turn + 1, line.get("face")
        elif line["event"] == "fill":
            doors[line["box"]], words[line["box"]] = 0, line["word"]
        elif line["event"] == "door":
            doors[line["box"]] ^= 1 << "PIXO".index(line.get("door", face))
    assert guesses == sum(line["event"] == "guess" and line["seat"] == seat for line in record)
    assert {row["outcome"] for row in rows} == {"won" if record[-1]["winner"] == seat else "lost"}
    assert (record[0]["seed"], record[0]["agents"][seat]) == (rows[0]["seed"], rows[0]["agent"])


@pytest.mark.parametrize("door_choice", ["die", "free"])
def test_decisions_agree_with_the_records_that_they_name(tmp_path, monkeypatch, door_choice):
    monkeypatch.setattr(evaluation, "GAMES_A_PIECE", 8)
    agents = ["random", "greedy@guess=words@drafts=2"]
    settings = {"wrong_guess_penalty": 1, "door_choice": door_choice, "held_out": False, "split": "play_val"}
    played = compare(agents, ["greedy", "mixed"], 16, records=10, decisions=10, out=tmp_path / "run", **settings)
    run = load_run(tmp_path / "run")
    table = run.table("decisions")
    pandas.testing.assert_frame_equal(table, played.decisions())
    assert set(table["game"]) == set(range(10))
    assert set(table["action"]) >= {"drop", "stock", "new_card", "draft", "road_door", "close", "pass", "say", "push"}
    for (name, _), rows in table.groupby(["record", "seat"]):
        record = [json.loads(line) for line in (run.folder / "games" / name).read_text().splitlines()]
        check_against_record(rows.to_dict("records"), record)
    joined = table.merge(run.table("games"), on=["agent", "field", "game", "seed", "seat"], validate="many_to_one")
    assert (joined["field"] == "greedy").sum() == (table["field"] == "greedy").sum()
    assert set(joined["field"]) == {"greedy", "mixed"} and ((joined["outcome"] == "won") == joined["won"]).all()


def test_a_row_has_the_confidence_that_its_agent_saw_and_noting_changes_no_game():
    seen = {}

    class Peeking(Greedy):
        keeps_games_apart = True

        def act(self, decisions):
            actions = super().act(decisions)
            for row in np.flatnonzero((actions >= Action.GUESS) & (actions < Action.PASS)):
                seen.setdefault(decisions.games[row], []).append(
                    decisions["belief"][row, actions[row] - Action.GUESS, 0]
                )
            return actions

    played = compare(Peeking(), "random", 8, decisions=8, **SHORT)
    expected = [confidence for game in sorted(seen) for confidence in seen[game]]
    assert played.decisions().query("action == 'guess'")["confidence"].tolist() == pytest.approx(expected, abs=1e-6)
    plain = compare(Peeking(), "random", 8, **SHORT)
    assert played.results() == plain.results()
    with pytest.raises(PixoError, match="decisions=100"):
        plain.decisions()


def test_decisions_on_one_drawing_add_up_to_its_episodes(monkeypatch):
    monkeypatch.setattr(reveal_evaluation, "DRAWINGS_A_PIECE", 16)
    played = compare(["stopping", "random"], task="reveal", cost=[0.2, 0.8], games=40, decisions=20, split="play_val")
    table = played.decisions()
    episodes = {(row["agent"], row["cost"], row["id"]): row for row in played.episodes()}
    deck = pixo_ai.load_deck("play_val")
    assert table.groupby(["agent", "cost"])["game"].nunique().tolist() == [20] * 4
    for key, rows in table.groupby(["agent", "cost", "id"]):
        episode, last = episodes[key], rows.iloc[-1]
        assert rows["points"].sum() == pytest.approx(episode["return"], abs=1e-5)
        assert rows["action"].tolist() == ["uncover"] * (len(rows) - 1) + ["guess"]
        assert sum(1 << int(region) for region in rows["region"][:-1]) == last["view"] == episode["view"]
        assert (last["word"], last["true_word"], last["correct"]) == tuple(
            map(episode.get, ("guess", "word", "correct"))
        )
        beliefs = deck.top_probabilities[deck.ids.index(key[2]), rows["view"], 0]
        assert rows["confidence"].tolist() == pytest.approx(beliefs, abs=1e-3)


def test_a_task_of_ones_own_gets_the_table_and_a_loaded_agent(monkeypatch):
    monkeypatch.setattr(Battleships, "batch", 8)
    played = compare(["counter"], task=Battleships, size=4, games=24, decisions=12, split="play_val")
    table = played.decisions()
    assert set(table["game"]) == set(range(12))
    agent = load_agent("counter", task=Battleships)
    env = pixo_ai.TaskEnv(Battleships(size=4).on("play_val"), illegal="raise")
    for episode, (_, rows) in zip(played.episodes(), table.groupby("game"), strict=False):
        assert rows["turn"].tolist() == list(range(1, episode["steps"] + 1))
        assert set(rows["seed"]) == {episode["seed"]} and set(rows["return"]) == {episode["return"]}
        env.reset(seed=episode["seed"])
        for action, points in zip(rows["action"], rows["points"], strict=True):
            assert agent.action_in(env) == action
            assert env.step(action)[1] == pytest.approx(points)


@pytest.mark.slow
def test_workers_and_a_stop_change_no_decision(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluation, "GAMES_A_PIECE", 8)
    settings = {"agents": ["greedy", "random"], "field": "mixed", "games": 32, "decisions": 20, **SHORT}
    save = evaluation.Piece.save

    def save_and_stop(piece, path):
        save(piece, path)
        if path.stem == "1":
            raise KeyboardInterrupt

    monkeypatch.setattr(evaluation.Piece, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        compare(**settings, out=tmp_path / "run")
    resumed = compare(**settings, resume=tmp_path / "run")
    pandas.testing.assert_frame_equal(resumed.decisions(), compare(**settings, workers=2).decisions())


@pytest.mark.slow
def test_the_table_of_the_eyes_has_the_word_that_they_predict(tmp_path):
    table = pixo_ai.reveal(split="play_val", out=tmp_path / "run").table("drawings")
    assert ((table["predicted"] == table["word"]) == (table["rank"] == 1)).all()
    assert 0.7 < (table["predicted"] == table["word"])[table["doors"] == 15].mean() < 0.8


@pytest.mark.parametrize("name", ["tactician", "oracle", "champion"])
def test_a_loaded_agent_plays_an_environment_as_it_plays_a_match(name):
    agent = load_agent(name)
    table = compare(agent, "greedy", 4, decisions=4, split="play_val").decisions()
    for (seed, seat), rows in list(table.groupby(["seed", "seat"]))[:2]:
        settings = {"opponents": "greedy@guess=assisted", "seat": int(seat), "split": "play_val", **agent.needs}
        env = gymnasium.make("pixo_ai:Pixo-v0", illegal="raise", **settings)
        env.reset(seed=int(seed))
        for number in rows["number"]:
            assert agent.action_in(env) == number
            is_over = env.step(number)[2]
        assert is_over


def test_a_loaded_agent_steps_every_kind_of_environment():
    greedy = load_agent("greedy")
    adaptive = load_agent("adaptive", task="reveal")
    for agent, name, settings in ((greedy, "Pixo-v0", SHORT), (adaptive, "PixoReveal-v0", {})):
        envs = gymnasium.make_vec(f"pixo_ai:{name}", 8, illegal="raise", **settings)
        envs.reset(seed=0)
        assert sum(envs.step(agent.action_in(envs))[2].sum() for _ in range(60)) > 8
    env = pixo_ai.pixo_v0.env(**SHORT)
    env.reset(seed=0)
    for _ in env.agent_iter():
        env.step(None if env.last()[2] else greedy.action_in(env))
    assert env.unwrapped.table.games["winner"][0] >= 0


def test_a_loaded_agent_can_be_wrapped():
    class Wrapper(pixo_ai.Agent):
        def __init__(self, inner):
            self.inner, self.needs = inner, inner.needs

        def prepare(self, briefing):
            self.inner.prepare(briefing)

        def act(self, decisions):
            return self.inner.act(decisions)

    first, second = compare([Wrapper(load_agent("champion")), "champion"], "greedy", 8, **SHORT).matches
    assert np.array_equal(first.outcomes.turns, second.outcomes.turns)


def test_an_environment_that_does_not_fit_a_loaded_agent_is_refused():
    env = gymnasium.make("pixo_ai:Pixo-v0")
    with pytest.raises(PixoError, match="has not been reset"):
        load_agent("greedy").action_in(env)
    env.reset(seed=0)
    with pytest.raises(PixoError, match="needs a seat with guess=words"):
        load_agent("greedy@guess=words").action_in(env)
    with pytest.raises(PixoError, match="loaded for task=reveal"):
        load_agent("fixed", task="reveal").action_in(env)
    with pytest.raises(PixoError, match="takes an environment"):
        load_agent("greedy").action_in(env.reset()[0])
