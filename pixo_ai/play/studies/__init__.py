"""Studies with people: their design, their participants and their files."""
