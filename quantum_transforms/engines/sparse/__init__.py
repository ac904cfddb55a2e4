"""The engine for states that have few basis states."""
