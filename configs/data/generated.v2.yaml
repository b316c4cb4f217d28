# The drawings of the hand learned.v2, also when a newer one has come.
name: generated.v2
