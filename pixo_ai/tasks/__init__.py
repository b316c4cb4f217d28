"""The tasks that we ship, each in a folder of its own."""
