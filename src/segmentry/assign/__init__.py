"""A segment for every row."""
