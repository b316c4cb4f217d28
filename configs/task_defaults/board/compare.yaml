# @package _global_
agents: [greedy, information, tactician, pretrained]
