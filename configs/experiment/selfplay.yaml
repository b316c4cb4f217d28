# @package _global_
# The policy plays every seat, and learns from all of them. It meets no other agent until it is measured.
name: selfplay
steps: 6_000_000
opponents: [self]
field: [greedy, tactician]
baselines: []
