"""What numba kernels are built with: the decorators, their cache on disk, and SIMD."""
