# @package _global_
# The textbook's masked PPO, with an MLP on the raw observation.
name: plain_ppo
algorithm: ppo
features: raw
network: mlp
reward: progress
opponents: [greedy]
steps: 14_000_000
baselines: [random, greedy]
ppo:
  whole_moves: false
  clip: 0.2
  width: 128
  games: 1024
  rollout: 32
  epochs: 2
  minibatch: 2048
  optimiser: adam
  learning_rate: 3.0e-3
  gamma: 0.97
  gae_lambda: 0.5
  entropy: 0.03
  final_entropy: 0.002
  value_weight: 30.0
  overlap: true
