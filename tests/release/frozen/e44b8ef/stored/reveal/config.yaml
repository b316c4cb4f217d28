seed: 0
out: null
resume: null
data:
  name: doodles
  path: null
  split: play_val
  words: null
  per_word: null
  unrecognized: false
  blocked: []
  url: https://storage.googleapis.com/quickdraw_dataset/full/binary
name: reveal
eyes: own_parts:ExactEyes
all_words: false
