"""One parser for each form that drawings come in."""
