import gymnasium
from pixo_ai import named, pixo_v0

env = pixo_v0.env(players=4)  # PettingZoo AEC
env.reset(seed=0)
for agent in env.agent_iter():
    seen, reward, terminated, truncated, info = env.last()
    env.step(None if terminated or truncated else env.action_space(agent).sample(seen["action_mask"]))
print(env.unwrapped.record()[-1])

seat = gymnasium.make("pixo_ai:Pixo-v0", opponents="tactician")  # one seat against agents
observation, info = seat.reset(seed=0)
observation, reward, terminated, truncated, info = seat.step(seat.action_space.sample(info["action_mask"]))

many = gymnasium.make_vec("pixo_ai:Pixo-v0", num_envs=1024, opponents=None)  # every seat's decisions
observations, info = many.reset(seed=0)
observations, rewards, terminated, truncated, info = many.step(info["action_mask"].argmax(1))
print(named(observations, "belief").shape, info["seat"][:4])
