"""A new drop against the model in force."""
