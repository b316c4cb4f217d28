# @package _global_
# The league that made the shipped policy. An opponent that is listed more often is met more often.
defaults: [/method/lookahead]
name: pretrained
steps: 24_000_000
opponents: [tactician, tactician, tactician, greedy, self]
field: [tactician, greedy]
games: 10_000
baselines: []
ppo:
  imitate: tactician
  imitate_share: 0.03
  player_counts: [4, 4, 3, 4, 5, 4, 4, 6]
  minibatch: 4096
  learning_rate: 3.0e-3
  final_entropy: 0.001
