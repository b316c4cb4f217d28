# The drawings of the hand learned.v1, also when a newer one has come.
name: generated.v1
