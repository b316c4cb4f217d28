# The twin of reveal-v1 on play_val, for choosing.
defaults: [reveal-v1, _self_]

split: play_val
