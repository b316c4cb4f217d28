# @package _global_
# experiment=plain_ppo on one drawing. An episode is short and its reward is the measure, so nothing is discounted.
name: reveal_ppo
algorithm: ppo
reward: win
opponents: []
steps: 2_000_000
baselines: [random, fixed, stopping]
ppo:
  overlap: false
  width: 64
  games: 1024
  rollout: 16
  epochs: 2
  minibatch: 2048
  learning_rate: 3.0e-3
  gamma: 1.0
  gae_lambda: 0.5
  entropy: 0.03
  final_entropy: 0.002
  value_weight: 1.0
dqn:
  gamma: 1.0  # for algorithm=dqn
