# @package _global_
# Any task that is not ours. task=module:Class chooses this, and gives it the name.
task: ${options._target_}
