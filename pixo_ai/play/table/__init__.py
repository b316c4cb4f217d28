"""The board game in a browser, for people and agents."""
