"""The reference scores and the ablation of `docs/training.md`: each method against `greedy`, on one thread.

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

GAMES, CURVE_GAMES, CURVE_POINTS = 4000, 800, 10
FIRST_RUN_GAMES = 10_000
PEER, PEER_SECONDS, PEER_ENVIRONMENTS, PEER_BATCH = "maskable_ppo", 600, 32, 4096
NO_LOOKAHEAD = {"lookahead": False, "gae_lambda": 0.3, "value_lambda": 0.5, "entropy": 0.03}
METHODS: dict[str, dict[str, Any]] = {
    "default": {},
    "first_run": {"experiment": "first_run"},
    "plain_ppo": {"experiment": "plain_ppo"},
    "dqn": {"experiment": "dqn"},
    "no_features": {"features": "raw", "network": "mlp"},
    "no_shared_network": {"network": "mlp"},
    "no_privileged_critic": {"ppo": {"privileged_critic": False}},
    "no_lookahead": {"ppo": NO_LOOKAHEAD},
}
QUIET: dict[str, Any] = {"split": "play_val", "baselines": [], "threads": 1}
CURVES = ("default", "plain_ppo", "dqn", PEER)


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


def win_rate(agent: Any, games: int, split: str, seed: int, field: str = "greedy") -> float:
    return pixo_ai.compare([agent], field, games, seed, split=split).results()["matches"][0]["win_rate"]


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
        json.dumps({"curve": curve, "win_rate": win_rate(model, GAMES, "play_test", seed)})
    )


def finished(method: str, root: Path) -> list[tuple[float, list[Any]]]:
    """For each seed: the win rate on `play_test`, and the learning curve."""
    if method == PEER:
        stored = [json.loads(path.read_text()) for path in sorted(root.glob(f"{method}-*/peer.json"))]
        return [(one["win_rate"], one["curve"]) for one in stored]
    runs = [pixo_ai.load_run(path.parent) for path in sorted(root.glob(f"{method}-*/results.json"))]
    curves = [run.table("metrics").dropna(subset="play_val_win_rate").to_dict("records") for run in runs]
    rates = [win_rate(run, GAMES, "play_test", run.config["seed"]) for run in runs]
    return list(zip(rates, curves, strict=True))


def summarise_first_run(root: Path) -> None:
    runs = [pixo_ai.load_run(path.parent) for path in sorted(root.glob("first_run-*/results.json"))]
    for field in ("greedy", "tactician") if runs else ():
        rates = np.array([win_rate(run, FIRST_RUN_GAMES, "play_test", run.config["seed"], field) for run in runs])
        mean, low, high = pixo_ai.across_seeds(rates[:, None])
        print(f"first_run against {field}: {mean:.1%} ({low:.1%} to {high:.1%}); seeds: {rates}")


def summarise(root: Path) -> None:
    summarise_first_run(root)
    curves = {}
    for method in (*METHODS, PEER):
        if method != "first_run" and (runs := finished(method, root)):
            rates = np.array([rate for rate, _ in runs])
            curves[method] = [curve for _, curve in runs]
            mean, low, high = pixo_ai.across_seeds(rates[:, None])
            steps, seconds = (np.mean([curve[-1][key] for curve in curves[method]]) for key in ("step", "cpu_seconds"))
            print(
                f"{method}: {mean:.1%} ({low:.1%} to {high:.1%}), {steps:,.0f} steps in {seconds:.0f} s; seeds: {rates}"
            )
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
