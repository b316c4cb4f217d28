defaults:
  - run
  - table
  - data: embedded
  - _self_
  - setting: printed

name: compare
# Each is a baseline (random, greedy, threshold, information, tactician, search, oracle), pretrained, a run folder or
# module:Class. Add @weak or @no_memory to seat one so.
agents: [greedy, information, tactician, pretrained]
