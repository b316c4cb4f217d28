# @package _global_
# The default method against fixed opponents: PPO with engineered features, Muon, a privileged critic and a lookahead.
ppo:
  imitate: greedy
