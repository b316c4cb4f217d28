# @package _global_
# The board game's own method, and whom it meets.
algorithm: lookahead
features: tactical
network: shared
opponents: [greedy]
baselines: [random, greedy, threshold, information, tactician]
