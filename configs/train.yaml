defaults:
  - pixo_train  # every key, with its default; see `pixo train --help`
  - run
  - data: embedded
  - _self_
  - task: board
  - experiment: ppo
  - optional task_defaults: ${task}/${experiment}
  - setting: printed
