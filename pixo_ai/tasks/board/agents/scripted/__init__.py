"""The agents whose play is written down: the baselines, the tactician and search."""
