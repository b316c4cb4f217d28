"""What `pixo bench` measures of the board game."""
