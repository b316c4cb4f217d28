defaults:
  - pixo_train  # every key, with its default; see `pixo train --help`
  - run
  - data: embedded
  - _self_
  - experiment: ppo
  - setting: printed
