"""Errors, records, threads and wording, which every other package uses."""
