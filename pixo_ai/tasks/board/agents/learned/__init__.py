"""A learned policy as an agent: its features, its network and its file."""
