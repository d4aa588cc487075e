"""What the workflow scripts share: their command line, and the files that they exchange."""
