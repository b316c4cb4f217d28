# @package _global_
# The league of the shipped `champion`: every setting and table size, and none of the benchmark's held-out opponents.
# `pixo models champion` has the second stage, which follows it.
name: champion
steps: 70_000_000
features: informed
opponents: [tactician, self, pretrained.v1, tactician, greedy, self, tactician, past]
field: [tactician, pretrained]
games: 10_000
baselines: []
checkpoint_seconds: 120
ppo:
  start: champion.v1
  widen: true
  # One column is one table.
  player_counts: [4, 3, 4, 4, 6, 4, 3, 4, 5, 4, 4, 6, 3]
  table_eyes: [sharp, sharp, sharp, sharp, sharp, [sharp, weak], sharp, sharp, sharp, sharp, sharp, sharp, [sharp, weak]]
  table_settings: [{}, {}, {door_choice: free}, {wrong_guess_penalty: 1}, {}, {}, {}, {}, {door_choice: free},
    {memory: none}, {door_choice: free}, {}, {wrong_guess_penalty: 1}]
  games: 8192
  rollout: 6
  minibatch: 4096
  learning_rate: 2.0e-3
  entropy: 0.02
