"""pytket, an optional branch."""
