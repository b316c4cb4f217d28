# @package _global_
# The default experiment, in a task of your own.
defaults:
  - own/plain_ppo
