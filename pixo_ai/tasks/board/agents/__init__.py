"""Players: the protocol, the baselines and learned policies."""
