"""The commands: they turn a config into calls, and show progress."""
