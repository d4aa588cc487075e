"""Data and expected figures of the bundled studies."""
