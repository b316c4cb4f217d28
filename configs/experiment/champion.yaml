# @package _global_
# What made the shipped `champion`: `pretrained`, widened, told of the eyes at the table, and trained on.
name: champion
steps: 12_000_000
features: informed
opponents: [tactician, tactician, tactician, tactician, tactician, tactician, greedy, self]
field: [tactician]
games: 10_000
baselines: []
precision: float32
ppo:
  start: pretrained
  widen: true
  width: 96
  overlap: true
  player_counts: [4, 4, 3, 4, 4, 4, 3, 5, 4, 4, 4, 6]
  table_eyes: [[sharp], [sharp, weak], [sharp], [sharp]]
  games: 1536
  minibatch: 8192
  epochs: 2
  learning_rate: 1.5e-3
  entropy: 0.005
  final_entropy: 0.001
  sure_trial: 0.1
