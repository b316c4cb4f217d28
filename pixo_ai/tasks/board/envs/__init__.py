"""The board game for Gymnasium and PettingZoo."""
