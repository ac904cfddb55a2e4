"""Consensus among the branches, and the oracles. See docs/concepts.md for the rules."""
