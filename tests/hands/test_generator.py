"""The generator of strokes: what it learns from, how it samples, how it trains and how it is measured."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import pixo_ai
from pixo_ai.drawings.collection import load_collection
from pixo_ai.drawings.drawing import pack_together, points_of, strokes_of
from pixo_ai.drawings.source import Source
from pixo_ai.hands import training
from pixo_ai.hands.config import GeneratorConfig, HandConfig, Sampling
from pixo_ai.hands.measures import SIDE, Ink, distances, held_out, measure
from pixo_ai.hands.network import Generator, Roll
from pixo_ai.hands.sampling import Reading, first_trail, followed, pick, sample
from pixo_ai.hands.sequences import CLARITY, GO_ON, LIFT, LONGEST, NUMBER, STOP, Sequences, thinned
from tests.helpers import HOUSE

TINY = GeneratorConfig(grid=32, width=16, layers=2)
TINY_KEYS = {"width": 32, "layers": 1, "batch": 8, "learning_rate": 0.02}


@pytest.fixture
def doodles():
    return load_collection(Source("doodles", ("house", "star", "sun")))


@pytest.fixture
def untrained():
    torch.manual_seed(0)
    generator = Generator(3, TINY).eval()
    for name, weight in generator.named_parameters():
        if name.endswith("out.weight"):
            torch.nn.init.normal_(weight)
    generator.pen.bias.data = torch.tensor([2.0, 1.0, -0.5])
    return generator


def test_thinning_keeps_corners_and_the_ends_of_strokes():
    wobbly = [[[0, 50, 100, 101, 100], [0, 1, 0, 50, 100]], [[7], [7]], [[0, 200, 100], [9, 9, 9]]]
    scribble = [np.random.default_rng(0).integers(256, size=(2, 500)).tolist()]
    points, spans = thinned(*pack_together([points_of(wobbly), points_of(scribble)]))
    assert strokes_of(points[: spans[0, 1]]) == [[[0, 100, 100], [0, 0, 100]], *wobbly[1:]]
    assert spans[1, 1] - spans[1, 0] == LONGEST - 1


def test_rows_hold_whole_drawings_centred_on_the_grid_and_flag_what_was_done_to_them():
    house = Sequences(*pack_together([points_of(HOUSE)]), np.array([7]), 52)
    plain = house.rows(1, np.random.default_rng(0))
    pen, xs, ys = plain.target[0, :11].T
    assert pen.tolist() == [LIFT, *[GO_ON] * 5, LIFT, *[GO_ON] * 3, STOP]
    assert np.abs(xs[:10] - (np.concatenate([HOUSE[0][0], HOUSE[1][0]]) / 5 + 5.5)).max() <= 0.5
    assert np.abs(ys[:10] - np.concatenate([HOUSE[0][1], HOUSE[1][1]]) / 5).max() <= 0.5
    assert (plain.word == 7).all()
    assert not plain.style.any()
    changed = house.rows(1, np.random.default_rng(0), mirror=1, shuffle=1)
    assert (changed.style[..., 1:CLARITY] == 1).all()
    drawings = changed.target[0, :121].reshape(11, 11, 3)[:, :10]
    assert len({one.tobytes() for one in drawings}) > 3
    assert all(sorted(one[:, 2]) == sorted(ys[:10]) for one in drawings)
    assert np.abs(np.sort(drawings[:, :, 1]) - np.sort(51 - xs[:10])).max() <= 1


@torch.no_grad()
def test_drawing_point_by_point_sees_what_training_saw_and_nothing_of_a_rows_other_drawings(doodles, untrained):
    rows = training.sequences_of(doodles, "eyes_train", TINY.grid).rows(1, np.random.default_rng(0))
    word, style, trail, target = map(torch.from_numpy, rows)
    network, total = untrained, 0.0
    for place, (pen, x, y) in enumerate(target[0, :, :, None]):
        if (number := int(trail[0, place, NUMBER])) == 0:
            reading, own = Reading(network, word[:, place]), first_trail(1, TINY.grid, word.device)
        assert own.equal(trail[:, place])
        state = reading.step(own, number)
        total -= network.pen(state).log_softmax(-1)[0, pen]
        if pen != STOP:
            total -= (
                network.x(state, own, pen).log_softmax(-1)[0, x] + network.y(state, own, pen, x).log_softmax(-1)[0, y]
            )
        own = followed(own, pen, x, y)
    assert float(total) / word.shape[1] == pytest.approx(float(network.loss(word, style, trail, target)), rel=1e-4)


def test_a_rater_ranks_the_drawings_within_each_word(doodles):
    rater, rows = pixo_ai.load_classifier("weak"), doodles.rows("eyes_train")
    clarities, words = training.clarities_of(doodles, "eyes_train", rater), doodles.word(rows)
    sheets = rater.sheets_of_points([doodles.points[first:end] for first, end in doodles.spans(rows)])
    chances = torch.from_numpy(rater.logits(sheets, [15])[:, 0]).softmax(1).numpy()
    for number, word in enumerate(doodles.words):
        own = clarities[words == number]
        assert np.sort(own) == pytest.approx(np.linspace(-1, 1, len(own)), abs=1.01 / len(own))
        assert (np.diff(chances[words == number, rater.words.index(word)][own.argsort()]) > -1e-5).all()


def test_a_rated_generator_learns_from_the_clarity_and_draws_by_it(doodles):
    config = HandConfig(replace(TINY, rater="weak"), batch=2, precision="float32")
    learning = training.HandTraining(doodles, config)
    for step in range(3):
        learning.learn(step, learning.batch_at(step))
    assert learning.network.clear_words.weight[:3].abs().sum(1).all()
    unclear, clear = (sample(learning.network, np.arange(3), range(3), Sampling(0.01, clarity=one)) for one in (-2, 2))
    assert [one.tobytes() for one in unclear] != [one.tobytes() for one in clear]


def test_rolling_has_the_right_gradient():
    rows, by = torch.rand(3, 6, requires_grad=True), torch.tensor([0, 2, 5])
    assert Roll.apply(rows, by)[1].equal(rows[1].roll(2))
    weights, plain = (
        torch.rand(3, 6),
        torch.stack([row.roll(int(amount)) for row, amount in zip(rows, by, strict=True)]),
    )
    ours, torchs = (torch.autograd.grad((rolled * weights).sum(), rows)[0] for rolled in (Roll.apply(rows, by), plain))
    assert ours.equal(torchs)


def test_guidance_temperature_and_the_cutoff_give_the_shares_that_they_should():
    own, guide = torch.tensor([0.01, 0.6, 0.3, 0.09]), torch.tensor([0.0001, 0.6, 0.1, 0.3])
    luck = torch.arange(10_000) / 10_000
    picks = pick(torch.stack([own, guide]).log().repeat(10_000, 1), luck, 0.5, 1, 0.05)[::2]
    wanted = (own * own / guide) ** 2 * torch.tensor([0, 1, 1, 1])
    assert picks.bincount() / 10_000 == pytest.approx((wanted / wanted.sum()).numpy(), abs=2e-4)
    assert picks.min() == 1


def test_a_drawing_does_not_depend_on_the_others_of_its_batch(untrained):
    words, sampling = np.arange(12) % 3, Sampling(1, 0.3, 1, 0, 0)
    together = sample(untrained, words, range(12), sampling)
    assert len(set(map(len, together))) > 5
    for seed in np.argsort(list(map(len, together)))[[0, 6, -1]].tolist():
        assert np.array_equal(sample(untrained, words[[seed]], [seed], sampling)[0], together[seed])


def test_a_stopped_training_ends_as_an_unbroken_one(doodles, tmp_path, monkeypatch):
    config = HandConfig(TINY, steps=4, batch=1, device="cpu", checkpoint_seconds=0)
    training.HandTraining(doodles, config).run(tmp_path / "whole")
    learn = training.HandTraining.learn

    def stop_at_two(self, step, batch):
        if step == 2:
            raise KeyboardInterrupt
        return learn(self, step, batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training.HandTraining, "learn", stop_at_two)
        training.HandTraining(doodles, config).run(tmp_path / "stopped")
    with pytest.raises(pixo_ai.PixoError, match="steps: 4 then, 5 now"):
        training.HandTraining(doodles, HandConfig(TINY, steps=5, batch=1)).run(tmp_path / "stopped")
    resumed, steps = training.HandTraining(doodles, config), []
    resumed.batch_at = lambda step, batch_at=resumed.batch_at: steps.append(step) or batch_at(step)
    resumed.run(tmp_path / "stopped")
    assert steps == [2, 3]
    assert pixo_ai.load_hand(tmp_path / "stopped").hash == pixo_ai.load_hand(tmp_path / "whole").hash


def test_a_hand_learns_from_eyes_train_alone(doodles, monkeypatch):
    asked, spans = [], doodles.spans
    monkeypatch.setattr(doodles, "spans", lambda rows: asked.append(rows.tolist()) or spans(rows))
    learner = training.HandTraining(doodles, HandConfig(TINY, batch=1))
    assert asked == [doodles.rows("eyes_train").tolist(), doodles.rows("eyes_val").tolist()]
    before = learner.batch_at(0)
    del learner.sequences["eyes_val"]
    assert all(map(torch.equal, before, learner.batch_at(0)))


def test_the_distance_of_two_lines_is_how_far_apart_they_are():
    lines = Ink.of([points_of([[[20, 235], [y, y]]], in_place=True) for y in (56, 120)])
    assert distances(lines, lines) == pytest.approx(np.array([[0, 0.25], [0.25, 0]]), abs=0.6 / SIDE)


def test_the_measures_catch_a_hand_that_copies_and_one_that_repeats_itself(doodles):
    theirs, learned = held_out(doodles, "play_test"), held_out(doodles, "eyes_train")
    eyes = pixo_ai.load_classifier("weak")

    def ratios(samples):
        return {row["measure"]: row["ratio"] for row in measure(samples, theirs, doodles, eyes)["samples"]}

    copies = ratios({word: learned[word][: len(own)] for word, own in theirs.items()})
    assert copies["nearest"] == 0
    assert 0.7 < copies["variety"] < 1.3
    one_sun = ratios({word: theirs["sun"][:1] * len(own) for word, own in theirs.items()})
    assert one_sun["variety"] == 0
    assert one_sun["named"] < 0.6
    assert one_sun["nearest"] > 1


def test_what_cannot_be_trained_is_refused_before_there_is_a_folder(pixo):
    train = ("train", "experiment=hand", "out=hand")
    assert "needs the drawings themselves" in pixo(*train, fails=True)
    assert "multiple of 4" in pixo(*train, "data=doodles", "generator.width=30", fails=True)
    assert "nothing reads network" in pixo(*train, "data=doodles", "network=mlp", fails=True)
    assert not Path("hand").exists()


@pytest.mark.slow
def test_experiment_hand_learns_to_draw_and_its_run_is_a_hand(pixo):
    run = pixo_ai.train(experiment="hand", data="doodles", steps=200, generator=TINY_KEYS, eyes="weak", out="hand")
    assert run.results["named"]["hand"]["value"] > 0.3
    assert run.table("samples")["measure"].tolist() == ["named", "variety", "nearest"]
    assert run.table("metrics")["eyes_val_loss"].iloc[-1] < 5
    assert "generated drawings" in repr(run)
    assert "tabular" in run.latex("samples")
    assert len(run.figure("learning_curves").axes[0].lines) == 2
    assert "Samples" in Path("hand/report.html").read_text()
    assert run.manifest["hashes"]["hand"] == pixo_ai.load_hand(run).hash
    results = Path("hand/results.json").read_text()
    pixo("train", "resume=hand")
    assert json.loads(Path("hand/results.json").read_text()) == json.loads(results)
    assert "1 trained hand" in pixo("report", "hand")
    assert "Wrote 1 drawing" in pixo("draw", "sun", "--hand", "hand", "--out", "sun.png")
