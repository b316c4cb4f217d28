# @package _global_
# The board game's default recipe, from which every experiment starts: PPO on engineered features, for three to five minutes.
algorithm: ppo
features: tactical
network: shared
opponents: [greedy, tactician]
baselines: [random, greedy, threshold, information, tactician]
steps: 10_500_000
ppo:
  whole_moves: true
  overlap: true
  prioritised: false
  optimiser: muon
  games: 4096
  rollout: 4
  minibatch: 2048
  learning_rate: 6.0e-3
  gae_lambda: 0.25
  entropy: 0.035
