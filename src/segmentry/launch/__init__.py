"""What the Snakefile and the command line need to start and end a run."""
