# @package _global_
# The rules as they are printed.
