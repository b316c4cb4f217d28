# @package _global_
# experiment=dqn on one drawing. An episode is short and its reward is the measure, so nothing is discounted.
name: reveal_dqn
reward: win
opponents: []
steps: 2_000_000
baselines: [random, fixed, stopping]
dqn:
  width: 64
  gamma: 1.0
