# @package _global_
# Only open doors are visible, and the policy keeps a GRU and a trace of words for each box.
defaults: [/method/lookahead]
name: recurrent
memory: none
ppo:
  imitate: greedy
  recurrent: true
  afterstates: false
  lookahead: false
  # Without a lookahead, advantages need some of what really followed.
  gae_lambda: 0.3
  value_lambda: 0.5
  entropy: 0.03
