# @package _global_
# Against itself, its past selves and the baselines, the harder ones more often.
name: league
opponents: [tactician, greedy, information, self, past]
baselines: []
ppo:
  prioritised: true
