# @package _global_
# Masked double DQN, with an MLP on the raw observation.
name: dqn
algorithm: dqn
features: raw
network: mlp
reward: progress
opponents: [greedy]
steps: 2_500_000
baselines: [random, greedy]
checkpoint_seconds: 60  # a checkpoint holds the replay buffer
ppo:
  whole_moves: false
