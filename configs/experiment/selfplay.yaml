# @package _global_
# The policy plays every seat, and learns from all of them.
name: selfplay
opponents: [self]
field: [greedy, tactician]
baselines: []
ppo:
  entropy: 0.05
