"""Column roles, the sample to learn from, blanks and outliers."""
