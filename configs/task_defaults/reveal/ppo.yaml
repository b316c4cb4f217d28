# @package _global_
# The default experiment, on one drawing.
defaults:
  - reveal/plain_ppo
