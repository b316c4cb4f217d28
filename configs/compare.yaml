defaults:
  - pixo_compare  # every key, with its default; see `pixo compare --help`
  - run
  - data: embedded
  - _self_
  - task: board
  - optional task_defaults: ${task}/compare
  - setting: printed
