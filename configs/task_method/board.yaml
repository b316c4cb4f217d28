# @package _global_
# The board game's default recipe, from which every experiment starts: PPO on engineered features, for five minutes.
algorithm: ppo
features: tactical
network: shared
opponents: [greedy, tactician]
baselines: [random, greedy, threshold, information, tactician]
steps: 16_000_000
ppo:
  overlap: true
  prioritised: false
  optimiser: muon
  games: 4096
  rollout: 8
  minibatch: 4096
  learning_rate: 3.0e-3
  gae_lambda: 0.4
  entropy: 0.03
