"""The published model: a recipe, numbered segments, and what the data looked like."""
