"""PennyLane, an optional branch."""
