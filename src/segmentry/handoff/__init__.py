"""What goes on to other systems from a finished version."""
