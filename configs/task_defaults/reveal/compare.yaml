# @package _global_
agents: [random, fixed, stopping, adaptive, oracle]
