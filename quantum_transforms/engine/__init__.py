"""The exact simulator, and the sweep over a circuit's mutants. See docs/performance.md."""
