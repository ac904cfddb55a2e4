"""Orders of the wires that may keep a matrix product state small."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from quantum_transforms.arrays import Array
from quantum_transforms.engines.wide.lowered import StaticCircuit

_HUB_FACTOR = 4


def candidate_orders(static: StaticCircuit) -> list[Array]:
    """As written, and by who acts on whom. The one whose gates span less comes first."""
    steps = static.steps
    targets = np.repeat(steps.targets, np.diff(steps.control_bounds))
    written = np.argsort(static.homes, kind="stable")

    def span(order: Array) -> int:
        sites = np.argsort(order)
        return int(np.abs(sites[targets] - sites[steps.controls]).sum())

    if span(written) <= len(targets):
        return [written]
    return sorted([written, _by_neighbours(targets, steps.controls, static.num_wires)], key=span)


def _by_neighbours(first: Array, second: Array, size: int) -> Array:
    """A wire that meets very many others would pull them all together, so it is put in last."""
    edges = np.unique(np.r_[first * size + second, second * size + first])
    first, second = np.divmod(edges, size)
    degrees = np.bincount(first, minlength=size)
    is_hub = degrees > _HUB_FACTOR * np.median(degrees[degrees > 0])
    kept = ~is_hub[first] & ~is_hub[second]
    graph = coo_array((np.ones(kept.sum()), (first[kept], second[kept])), (size, size)).tocsr()
    places = np.argsort(reverse_cuthill_mckee(graph, symmetric_mode=True)).astype(float)
    for hub in np.flatnonzero(is_hub):
        places[hub] = np.median(places[second[first == hub]])
    return np.argsort(places, kind="stable")
