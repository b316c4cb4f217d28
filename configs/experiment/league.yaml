# @package _global_
# Against itself, its past selves and the baselines.
name: league
opponents: [tactician, greedy, information, self, past]
baselines: []
ppo:
  imitate: tactician
