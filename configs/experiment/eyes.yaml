# @package _global_
# Train a classifier. It needs drawings: data=quickdraw, folder or doodles.
name: eyes
steps: 10_000
eyes: quadrants  # or a torchvision model, such as resnet18, or eyes to start from: sharp, weak or a run folder
