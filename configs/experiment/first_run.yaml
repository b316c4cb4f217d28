# @package _global_
# The default recipe, cut short for a first look. It plays about as well as `tactician`.
name: first_run
steps: 4_500_000
