import pixo_ai
from pixo_ai.views import match_plots as plots

agents = ["greedy", "information", "tactician", "pretrained"]
plots.win_matrix(pixo_ai.compare(agents, games=1000).results())

# %%
results = pixo_ai.compare(agents, field="tactician", games=8000).results()
plots.paired_differences(results)

# %%
plots.playing_styles(results)

# %%
import tempfile
from pathlib import Path

from pixo_ai.arena.matches import Conditions
from pixo_ai.learning.plan import Plan
from pixo_ai.learning.training import Training, train_policy
from pixo_ai.store.metrics import read_metrics

policies, curves = {}, []
for seed in range(5):
    plan = Plan(steps=25_000, seed=seed, games=64, minibatch=256, width=32)
    with tempfile.TemporaryDirectory() as folder:
        policies[f"seed {seed}"] = train_policy(Training(plan, Conditions(split="play_train")), Path(folder))
        curves.append(read_metrics(Path(folder)))
plots.learning_curves({"policy": curves}, ["training_win_rate"], "Training games won, against greedy")

# %%
import numpy as np

from pixo_ai.arena.statistics import across_seeds

matches = pixo_ai.compare(policies, field="greedy", games=1000, split="play_val").results()["matches"]
mean, low, high = across_seeds(np.array([[match["win_rate"]] for match in matches]))
print(f"{mean:.1%} ({low:.1%} to {high:.1%}) over {len(matches)} seeds")
