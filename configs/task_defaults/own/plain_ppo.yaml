# @package _global_
# experiment=plain_ppo in a task of your own: usual values for episodes of up to some hundred steps.
name: ppo
algorithm: ppo
reward: win
opponents: []
steps: 1_000_000
baselines: null
ppo:
  overlap: false
  width: 128
  games: 256
  rollout: 32
  epochs: 4
  minibatch: 1024
  learning_rate: 2.0e-3
  gamma: 0.99
  gae_lambda: 0.9
  entropy: 0.02
  final_entropy: 0.002
  value_weight: 0.5
