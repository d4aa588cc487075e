"""Databases and buckets. Each becomes local files, which the rest of the pipeline reads as any others."""
