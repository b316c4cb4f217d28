"""The reference scores of `docs/training.md`: each method on one thread, over five seeds.

`python scripts/reference_scores.py METHOD SEED...` trains into `runs/reference`. With no arguments it prints the
table of what has finished there, and draws the curves.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv

import pixo_ai

GAMES, CURVE_GAMES, CURVE_POINTS = 10_000, 800, 10
FIELDS = ("greedy", "tactician")
PEER, PEER_SECONDS, PEER_ENVIRONMENTS, PEER_BATCH = "maskable_ppo", 600, 32, 4096
LOOKAHEAD = {"experiment": "lookahead"}
NO_LOOKAHEAD = {"lookahead": False, "gae_lambda": 0.3, "value_lambda": 0.5, "entropy": 0.03}
RECURRENT = {"memory": "none", "opponents": ["greedy"], "steps": 1_200_000, "ppo": {"games": 512, "rollout": 16}}
# The steps of first_run, lookahead and privileged_critic take about the same CPU time.
METHODS: dict[str, dict[str, Any]] = {
    "default": {},
    "first_run": {"experiment": "first_run"},
    "lookahead": LOOKAHEAD | {"steps": 1_250_000},
    "privileged_critic": LOOKAHEAD | {"steps": 3_200_000, "ppo": NO_LOOKAHEAD},
    "selfplay": {"experiment": "selfplay"},
    "free_doors": {"experiment": "first_run", "door_choice": "free"},
    "gru": RECURRENT | {"network": "gru"},
    "gru_without_memory": RECURRENT | {"network": "mine", "parts": {"mine": {"_target_": "gru", "remembers": False}}},
    "plain_ppo": {"experiment": "plain_ppo"},
    "dqn": {"experiment": "dqn"},
}
QUIET: dict[str, Any] = {"split": "play_val", "field": "greedy", "games": 400, "baselines": [], "threads": 1}
CURVES = ("default", "first_run", "lookahead", "privileged_critic")


def make_env() -> gymnasium.Env:
    return gymnasium.make("pixo_ai:Pixo-v0", opponents="greedy", reward="progress")


class Standardised(BaseFeaturesExtractor):
    """The inputs of `network=mlp`, for the peer."""

    def __init__(self, space: gymnasium.spaces.Box) -> None:
        super().__init__(space, space.shape[0])
        env = gymnasium.make_vec("pixo_ai:Pixo-v0", 64)
        rng = np.random.default_rng(0)
        seen = []
        _, info = env.reset(seed=0)
        for _ in range(60):
            observations, *_, info = env.step((rng.random(info["action_mask"].shape) * info["action_mask"]).argmax(1))
            seen.append(torch.from_numpy(observations))
        self.mean = torch.cat(seen).mean(0)
        self.scale = 1 / (torch.cat(seen).std(0) + 0.1)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return (observations - self.mean) * self.scale


def win_rate(agent: Any, games: int, split: str, seed: int, field: str = "greedy", **settings: Any) -> float:
    return pixo_ai.compare([agent], field, games, seed, split=split, **settings).results()["matches"][0]["win_rate"]


def train_peer(seed: int, folder: Path) -> None:
    """With the reward, inputs and width of `plain_ppo`, and a discount that suits its fewer steps."""
    torch.set_num_threads(1)
    spent = 0.0
    curve = list[dict[str, float]]()
    model = MaskablePPO(
        "MlpPolicy",
        DummyVecEnv([make_env] * PEER_ENVIRONMENTS),
        lambda _: 1e-3 * (1 - spent / PEER_SECONDS),
        n_steps=PEER_BATCH // PEER_ENVIRONMENTS,
        batch_size=512,
        n_epochs=3,
        gamma=0.9,
        gae_lambda=0.5,
        ent_coef=0.02,
        policy_kwargs={
            "net_arch": [128, 128],
            "activation_fn": torch.nn.ReLU,
            "features_extractor_class": Standardised,
        },
        seed=1000 * seed,  # it gives its environments consecutive seeds
        device="cpu",
    )
    while spent < PEER_SECONDS:
        started = time.process_time()
        model.learn(PEER_BATCH, reset_num_timesteps=False)
        spent += time.process_time() - started
        if spent >= len(curve) * PEER_SECONDS / CURVE_POINTS:
            rate = win_rate(model, CURVE_GAMES, "play_val", seed)
            curve.append({"step": model.num_timesteps, "cpu_seconds": spent, "play_val_win_rate": rate})
    folder.mkdir(parents=True)
    (folder / "peer.json").write_text(
        json.dumps({"curve": curve, "rates": [win_rate(model, GAMES, "play_test", seed, field) for field in FIELDS]})
    )


def finished(method: str, root: Path) -> list[tuple[list[float], list[Any]]]:
    """For each seed: its win rate against each field on `play_test`, and its learning curve."""
    if method == PEER:
        stored = [json.loads(path.read_text()) for path in sorted(root.glob(f"{method}-*/peer.json"))]
        return [(one["rates"], one["curve"]) for one in stored]
    found = []
    for path in sorted(root.glob(f"{method}-*/results.json")):
        run = pixo_ai.load_run(path.parent)
        table = {key: run.config[key] for key in ("memory", "door_choice")}
        rates = [win_rate(run, GAMES, "play_test", run.config["seed"], field, **table) for field in FIELDS]
        found.append((rates, run.table("metrics").dropna(subset="play_val_win_rate").to_dict("records")))
    return found


def summarise(root: Path) -> None:
    curves = {}
    for method in (*METHODS, PEER):
        if not (runs := finished(method, root)):
            continue
        curves[method] = [curve for _, curve in runs]
        steps, seconds = (np.mean([curve[-1][key] for curve in curves[method]]) for key in ("step", "cpu_seconds"))
        print(f"{method}: {steps:,.0f} steps in {seconds:.0f} CPU seconds")
        for field, rates in zip(FIELDS, np.transpose([rates for rates, _ in runs]), strict=True):
            mean, low, high = pixo_ai.across_seeds(rates[:, None])
            print(f"  against {field}: {mean:.1%} ({low:.1%} to {high:.1%}); seeds: {rates.tolist()}")
    shown = {method: curves[method] for method in CURVES if method in curves}
    if not shown:
        return
    figure = pixo_ai.plots.learning_curves(shown, what="Games won against greedy, on play_val", against="cpu_seconds")
    figure.savefig(root / "reference_curves.png", dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", nargs="?", choices=[*METHODS, PEER])
    parser.add_argument("seeds", nargs="*", type=int, default=range(5))
    parser.add_argument("--out", type=Path, default=Path("runs/reference"))
    options = parser.parse_args()
    if options.method is None:
        summarise(options.out)
    for number in options.seeds if options.method else ():
        out = options.out / f"{options.method}-{number}"
        if options.method == PEER:
            train_peer(number, out)
        else:
            print(pixo_ai.train(**METHODS[options.method], seed=number, **QUIET, out=out))
