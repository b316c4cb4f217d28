"""The board game PIXO."""
