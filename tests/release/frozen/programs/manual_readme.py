import gymnasium

env = gymnasium.make("pixo_ai:Pixo-v0", players=4, opponents="greedy")
observation, info = env.reset(seed=0)
observation, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
