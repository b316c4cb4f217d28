# @package _global_
# Even seats have the sharp eyes, and odd seats the keen, so neighbours believe different things about one box.
eyes: ${in_turn:${players},sharp,keen}
