# @package _global_
# A trained policy goes on learning, told of the eyes at its tables.
name: champion
steps: 2_000_000
features: informed
opponents: [tactician, tactician, tactician, tactician, tactician, tactician, greedy, self]
field: [tactician]
games: 10_000
baselines: []
ppo:
  start: pretrained
  widen: true
  overlap: true
  player_counts: [4, 4, 3, 4, 4, 4, 3, 5, 4, 4, 4, 6]
  table_eyes: [[sharp], [sharp, weak], [sharp], [sharp]]
  games: 512
  learning_rate: 8.0e-4
  entropy: 0.004
  final_entropy: 0.001
  sure_trial: 0.1
  balance: 0.5
