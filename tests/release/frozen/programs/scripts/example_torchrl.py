"""TorchRL collects a game from the AEC environment, with masked random actions."""

import sys

from torchrl.envs import PettingZooWrapper

from pixo_ai import pixo_v0

if __name__ == "__main__":
    game = pixo_v0.env(players=4)
    env = PettingZooWrapper(game, use_mask=True, categorical_actions=True, seed=0)
    steps = env.rollout(5000)
    returns = [float(steps["next", agent, "reward"].sum()) for agent in game.possible_agents]
    winner = game.record()[-1]["winner"]
    print(f"{len(steps)} decisions. Seat {winner} won, and the returns are {returns}.")
    sys.exit(0 if returns[winner] == 1 and abs(sum(returns)) < 1e-5 else "A reward went astray.")
