"""The evidence for each candidate clustering."""
