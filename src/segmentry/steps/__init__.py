"""The chain of steps, and the function that each one calls. The workflow and the Python API both follow it."""
