# @package _global_
# One drawing: uncover regions at a price, and then guess. task_defaults/reveal/ holds what else it changes.
task: reveal
games: null  # every drawing of the split
