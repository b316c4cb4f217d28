# @package _global_
# Against fixed opponents.
ppo:
  imitate: greedy
