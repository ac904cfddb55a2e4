"""The one factorisation that keeps a matrix product state small.

Nothing is cut beyond rounding, so only the rank is needed, and no singular value. On matrices this
small, Gram-Schmidt with pivoting finds that many times as fast as LAPACK's SVD.
"""

from math import sqrt

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import allocating, summing

_ROUNDING = 1e-12
_DONE = -1.0


@summing
def inner_product(first: Array, second: Array) -> complex:
    real = imag = 0.0
    for index in range(len(first)):
        x, y = first[index], second[index]
        real += x.real * y.real + x.imag * y.imag
        imag += x.real * y.imag - x.imag * y.real
    return complex(real, imag)


@summing
def squared_norm(vector: Array) -> float:
    total = 0.0
    for index in range(len(vector)):
        total += vector[index].real ** 2 + vector[index].imag ** 2
    return total


@summing
def add_multiple(factor: complex, source: Array, total: Array) -> None:
    for index in range(len(source)):
        total[index] += factor * source[index]


@summing
def distance_of_rays(first: Array, second: Array) -> float:
    """After the best phase. Subtracting keeps digits that 1 minus the overlap would lose."""
    overlap, total = inner_product(first, second), 0.0
    phase = overlap * (1 / abs(overlap)) if overlap != 0 else 1 + 0j
    for index in range(len(first)):
        apart = phase * first[index] - second[index]
        total += apart.real**2 + apart.imag**2
    return sqrt(total)


@allocating
def factor(rows: Array) -> tuple[Array, Array, float]:
    """Weights and orthonormal rows whose product is `rows`, and the norm of what is left out.

    It overwrites the `rows`.
    """
    count, most = len(rows), min(rows.shape[0], rows.shape[1])
    weights = np.zeros((count, most), np.complex128)
    basis, norms = np.zeros((most, rows.shape[1]), np.complex128), np.zeros(count)
    for row in range(count):
        norms[row] = squared_norm(rows[row])
    for rank in range(most + 1):
        pivot, left = 0, 0.0
        for row in range(count):
            pivot = row if norms[row] > norms[pivot] else pivot
            left += max(norms[row], 0.0)
        if rank == most or (rank and left < _ROUNDING**2):
            break
        # A row that has lost most of its length is no longer orthogonal to the earlier ones.
        for earlier in range(rank if norms[pivot] < squared_norm(weights[pivot]) / 16 else 0):
            share = inner_product(basis[earlier], rows[pivot])
            add_multiple(-share, basis[earlier], rows[pivot])
            weights[pivot, earlier] += share
        length = sqrt(squared_norm(rows[pivot]))
        add_multiple(complex(1 / length), rows[pivot], basis[rank])
        weights[pivot, rank], norms[pivot] = length, _DONE
        for row in range(count):
            if norms[row] > 0:
                weights[row, rank] = inner_product(basis[rank], rows[row])
                add_multiple(-weights[row, rank], basis[rank], rows[row])
                norms[row] = squared_norm(rows[row])
    return weights[:, :rank].copy(), basis[:rank], sqrt(left)
