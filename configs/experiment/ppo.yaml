# @package _global_
# The task's default recipe, as it is. At the board that is task_method/board.yaml.
name: ppo
