# @package _global_
# The textbook's masked PPO, with an MLP on the raw observation: no imitation, lookahead or privileged critic.
name: plain_ppo
algorithm: ppo
features: raw
network: mlp
reward: progress
steps: 8_000_000
baselines: [random, greedy]
ppo:
  width: 128
  games: 512
  rollout: 32
  epochs: 2
  minibatch: 1024
  learning_rate: 2.0e-3
  gamma: 0.9
  gae_lambda: 0.7
  entropy: 0.02
  final_entropy: 0.005
  value_weight: 30.0
  privileged_critic: false
  afterstates: false
  lookahead: false
