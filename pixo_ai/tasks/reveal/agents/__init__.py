"""The agents of one drawing."""
