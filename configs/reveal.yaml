defaults:
  - run
  - data: embedded
  - _self_

name: reveal
eyes: sharp       # sharp, weak, a run folder or module:Class
all_words: false  # true: the eyes choose among all the words that they know, not only those of the data
