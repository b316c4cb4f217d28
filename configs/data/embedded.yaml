# Under data.*; choose the source with data=embedded|quickdraw|folder|doodles.
name: embedded
path: null  # for data=folder
split: play_test  # what results are reported on; all takes a whole folder
words: null  # a list, to keep only those
per_word: null  # the first so many of each word; data=quickdraw takes 1000 by default
unrecognized: false  # whether to keep drawings that Quick, Draw! did not recognize
blocked: []  # key_ids to leave out, or a text file of them
url: ${oc.env:PIXO_URL,https://storage.googleapis.com/quickdraw_dataset/full/binary}
