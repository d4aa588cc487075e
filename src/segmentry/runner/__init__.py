"""The planner, the keys, and what the Snakefile and the scripts need."""
