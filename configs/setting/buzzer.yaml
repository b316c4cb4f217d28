# @package _global_
# A wrong guess costs one field.
wrong_guess_penalty: 1
