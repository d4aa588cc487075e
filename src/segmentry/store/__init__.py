"""Planning, publishing and checking versions on disk."""
