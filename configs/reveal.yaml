defaults:
  - pixo_reveal  # every key, with its default; see `pixo reveal --help`
  - run
  - data: embedded
  - _self_
