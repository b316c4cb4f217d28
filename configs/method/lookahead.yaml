# @package _global_
# What the experiments with algorithm=lookahead start from, in place of the default recipe's values.
algorithm: lookahead
opponents: [greedy]
steps: 1_500_000
ppo:
  whole_moves: false
  prioritised: true
  overlap: false
  width: 64
  games: 1024
  epochs: 1
  minibatch: 2048
  learning_rate: 4.0e-3
  gamma: 1.0
  gae_lambda: 0.0
  clip: 0.2
  entropy: 0.01
  final_entropy: 0.002
  value_weight: 30.0
