# @package _global_
# `pretrained` goes on learning, told of the eyes at its tables. The shipped `champion` is the mean of three of these.
defaults: [/method/lookahead]
name: champion
steps: 5_000_000
features: informed
# Every seat of a game against itself learns, so `self` makes about a third of the steps.
opponents: [tactician, tactician, tactician, tactician, tactician, tactician, tactician, tactician, tactician,
  tactician, tactician, greedy, self]
field: [tactician]
games: 10_000
baselines: []
ppo:
  start: pretrained
  widen: true
  rounds: 1
  afterstates: false
  player_counts: [4, 4, 3, 4, 4, 4, 3, 5, 4, 4, 4, 6]
  table_eyes: [[sharp], [sharp, weak], [sharp], [sharp]]
  minibatch: 4096
  learning_rate: 1.5e-3
  entropy: 0.02
  sure_trial: 0.15
  balance: 0.5
