# @package _global_
# Against one frozen agent. What it wins above chance level is a lower bound on how exploitable that agent is.
name: best_response
opponents: [pretrained]
games: 10_000
baselines: []
