"""The agents of the task of one drawing, and what they are fitted with."""
