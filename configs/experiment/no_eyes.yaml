# @package _global_
# One drawing, from pixels alone: a CNN learns to see and to play together. It needs drawings, such as data=quickdraw.
defaults:
  - override /task: reveal
name: no_eyes
eyes: none
sheet_size: 48
features: pixels
network: cnn
algorithm: word_ppo
reward: win
opponents: []
baselines: [random]
learns_on: eyes_train  # it has no eyes that could know these drawings, and they are most of the data
steps: 1_400_000
ppo:
  copies: 100
  overlap: false
  whole_moves: false
  optimiser: muon
  width: 64
  games: 512
  rollout: 4
  minibatch: 512
  learning_rate: 5.0e-3
  gae_lambda: 0.5
  entropy: 0.1
  final_entropy: 0.01
  value_weight: 1.0
