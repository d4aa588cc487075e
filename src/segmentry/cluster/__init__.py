"""Clustering methods and distances, on plain arrays."""
