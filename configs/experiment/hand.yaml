# @package _global_
# Train a generator of strokes. It needs drawings: data=quickdraw, folder or doodles. The eyes only measure it.
name: hand
trains: hand
steps: 3_000
