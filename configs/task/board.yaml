# @package _global_
# The board game.
task: board
