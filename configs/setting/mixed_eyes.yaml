# @package _global_
# Even seats have the sharp eyes, and odd seats the weak.
eyes: ${in_turn:${players},sharp,weak}
