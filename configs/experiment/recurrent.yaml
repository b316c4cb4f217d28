# @package _global_
# Only open doors are visible, and the policy keeps a GRU and a trace of words for each box.
name: recurrent
memory: none
ppo:
  imitate: greedy
  recurrent: true
