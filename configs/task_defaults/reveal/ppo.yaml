# @package _global_
# The default experiment. The lookahead is the board game's, so one drawing is learned with plain PPO.
defaults:
  - reveal/plain_ppo
