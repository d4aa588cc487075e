"""The papers' figures, and the comparison with them."""
