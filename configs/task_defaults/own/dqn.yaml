# @package _global_
# experiment=dqn in a task of your own.
reward: win
opponents: []
steps: 1_000_000
baselines: null
dqn:
  games: 256
  rollout: 4
  capacity: 131_072
  replays: 4.0
  minibatch: 512
  gamma: 0.99
