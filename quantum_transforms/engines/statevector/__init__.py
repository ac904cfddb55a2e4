"""Our dense simulators, in NumPy and numba. See docs/performance.md."""
