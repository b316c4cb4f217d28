"""sb3-contrib's MaskablePPO learns to beat `random`. Add --subprocess to step the games in other processes."""

import sys

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecEnv

import pixo_ai


def make_env() -> gymnasium.Env:
    return gymnasium.make("pixo_ai:Pixo-v0", players=4, opponents="random")


class Trained(pixo_ai.Agent):
    def __init__(self, model: MaskablePPO) -> None:
        self.model = model

    def act(self, decisions: pixo_ai.Decisions) -> np.ndarray:
        return self.model.predict(decisions.observation, action_masks=decisions.mask, deterministic=True)[0]


if __name__ == "__main__":
    envs: VecEnv = SubprocVecEnv([make_env] * 4) if "--subprocess" in sys.argv else DummyVecEnv([make_env] * 8)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        1e-3,
        n_steps=4096 // envs.num_envs,
        batch_size=256,
        n_epochs=4,
        gamma=1,
        gae_lambda=0.9,
        seed=0,
    )
    model.learn(60_000)
    envs.close()
    tournament = pixo_ai.compare([Trained(model)], field="random", games=2000, split="play_val")
    print(tournament)
    sys.exit(0 if tournament.results()["matches"][0]["low"] > 1 / 4 else "It has not learned to beat random.")
