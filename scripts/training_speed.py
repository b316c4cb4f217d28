"""The decisions a second of the default method, in this version or in a checkout of 0.1.0 on `PYTHONPATH`.

`python scripts/training_speed.py THREADS [KEY=VALUE ...]` takes the keys of `ppo.`, and times some batches.
"""

import sys
import time

import torch
import yaml

from pixo_ai.arena.matches import Conditions
from pixo_ai.learning.plan import Plan
from pixo_ai.learning.training import Training

SECONDS = 12

if __name__ == "__main__":
    threads, *overrides = sys.argv[1:]
    torch.set_num_threads(int(threads))
    settings = {key: yaml.safe_load(value) for key, value in (override.split("=") for override in overrides)}
    training = Training(Plan(precision="float32", **settings), Conditions(split="play_train"))
    training.learn(0, 0)
    started, batch, steps = time.perf_counter(), 0, 0
    while time.perf_counter() - started < SECONDS:
        steps += training.learn(batch := batch + 1, steps)[0]
    print(f"{steps / (time.perf_counter() - started):,.0f} decisions/s")
