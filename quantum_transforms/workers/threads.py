"""There is a worker for each core, so the libraries in one need no threads of their own."""

ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")
}
"""As environment variables."""
