defaults:
  - pixo_train  # every key, with its default; see `pixo train --help`
  - run
  - data: embedded
  - _self_
  - task: board
  - optional task_method: ${task}  # what an experiment starts from
  - experiment: ppo
  - optional task_defaults: ${task}/${experiment}
  - setting: printed
