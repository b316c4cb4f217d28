defaults:
  - pixo_score  # every key, with its default; see `pixo score --help`
  - run
  - data: embedded
  - _self_
  - suite: board-v1

data:
  split: ${oc.select:suite.split,play_test}
