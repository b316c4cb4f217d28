# @package _global_
# PPO with a privileged critic and a lookahead on the true state, tuned for five minutes on two cores.
defaults: [/method/lookahead]
name: lookahead
steps: 2_400_000
# The harder opponents are met more often, so greedy is listed often to keep its share once it is beaten.
opponents: [greedy, greedy, greedy, tactician]
ppo:
  rounds: 1
  afterstates: false
  overlap: true
  games: 512
  minibatch: 1024
  clip: 0.3
  entropy: 0.06
  sure_trial: 0.25
  balance: 1.0
