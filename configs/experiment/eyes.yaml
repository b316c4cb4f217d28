# @package _global_
# Train a classifier. It needs drawings: data=quickdraw, folder or doodles.
name: eyes
trains: eyes
steps: 10_000
eyes: quadrants  # or regions, a torchvision model, timm/NAME, module:Class, or eyes to start from, such as sharp
