"""The board game's own algorithm: PPO on whole games, with a lookahead and a league."""
