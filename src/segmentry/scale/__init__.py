"""The recipe that turns rows into points."""
