"""The choice among candidates, and the verdict on it."""
