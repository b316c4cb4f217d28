# The twin of board-v1 on play_val, for choosing.
defaults: [board-v1, _self_]

split: play_val
