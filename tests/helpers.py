"""What several test files share."""

import json
import struct
from dataclasses import fields, replace

import numpy as np

from pixo_ai.drawings.doodles import doodles
from pixo_ai.drawings.source import Source
from pixo_ai.harness.agents import random_legal
from pixo_ai.learning.config import TrainingConfig
from pixo_ai.tasks.board.game.rules import Rules
from pixo_ai.tasks.board.table.setup import Senses, Setup
from pixo_ai.tasks.board.table.table import Table
from pixo_ai.tasks.board.task import Board

HOUSE = [[[0, 0, 100, 200, 200, 0], [255, 100, 0, 100, 255, 255]], [[80, 80, 120, 120], [255, 180, 180, 255]]]


def table_of(games=1, recorded=0, senses=None, data=None, **rules):
    return Table(Setup(Rules(**rules), senses or [Senses()], Source.of(data), "play_train"), games, recorded)


def play_out(table, seeds):
    step = table.reset(seeds)
    while not step.over.all():
        step = step.take(~step.over)
        step = table.step(random_legal(step.mask, step.status["stream"]), step.rows)
    return table


def any_legal(mask, rng):
    return int(rng.choice(np.flatnonzero(mask)))


def ndjson(drawings):
    return "".join(
        json.dumps({"word": one.word, "key_id": one.key_id, "drawing": one.strokes}) + "\n" for one in drawings
    )


def doodle_folder(folder, each_word=40, words=None):
    folder.mkdir(exist_ok=True)
    drawings = [one for one in doodles(each_word) if words is None or one.word in words]
    (folder / "all.ndjson").write_text(ndjson(drawings))
    return folder


def binary(count, first_id=1, unrecognized_every=0):
    """Drawings in Google's .bin form."""
    records = []
    for number in range(count):
        recognized = not (unrecognized_every and number % unrecognized_every == 0)
        records.append(struct.pack("<Q2sbIH", first_id + number, b"DK", recognized, 0, len(HOUSE)))
        records += [struct.pack("<H", len(xs)) + bytes(xs) + bytes(ys) for xs, ys in HOUSE]
    return b"".join(records)


def configured(config=None, group="ppo", **settings):
    """A training with some changes, in which the keys of one group are given beside the others."""
    config = config or TrainingConfig(opponents="greedy", algorithm="lookahead", features="tactical", network="shared")
    others = {field.name for field in fields(TrainingConfig)}
    grouped = {f"{group}.{key}": settings.pop(key) for key in list(settings) if key not in others}
    return replace(config, grouped=config.grouped | grouped, **settings)


def board_training(config, conditions):
    from pixo_ai.learning.training import training_of

    return training_of(config, Board.at(conditions))


def played(training, number=0, threads=1):
    """A batch, as its algorithm would get it."""
    learner = training.learner
    return learner.collector.play(learner.order(number, 0, training.policy), threads).batch
