"""The board game's tables, plots, reports and replays."""
