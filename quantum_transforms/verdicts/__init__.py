"""Oracles, consensus, and additive tallies. See docs/concepts.md for the rules."""
