# @package _global_
# The policy reads the sheets and names the words itself. It needs drawings: data=quickdraw, folder or doodles.
defaults: [/method/lookahead]
name: pixels
steps: 150_000
games: 1000
baselines: [greedy]
ppo:
  imitate: tactician
  imitate_share: 0.7
  sight: sharp
  games: 256
  minibatch: 256
  afterstates: false
  lookahead: false
  # Without a lookahead, advantages need some of what really followed.
  gae_lambda: 0.3
  value_lambda: 0.5
  entropy: 0.03
