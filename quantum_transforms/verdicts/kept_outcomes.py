"""The few outcomes that a mutant's record keeps, from comparisons whose outcomes are bitstrings."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.stats.comparisons import KEPT, Comparisons
from quantum_transforms.stats.histogram import IMPOSSIBLE, SAME

Pairs = tuple[tuple[str, Any], ...]

# An engine may work in single precision, so a smaller gap or a later digit may be an error.
_LEAST_SHARE_OF_THE_WIDEST_GAP, _DIGITS = 1e-3, 7
# Most mutants are killed, so what they keep decides the size of a run.
_KEPT_OF_KILLED = 2


def pairs_of(outcomes: Array, values: Iterable[Any], is_kept: Array) -> list[Pairs]:
    """For each mutant, its outcomes that are kept, which come first, each with its value."""
    pairs = list(zip(outcomes.astype(str).ravel().tolist(), values, strict=True))
    starts = range(0, len(pairs), outcomes.shape[1])
    sizes = is_kept.sum(axis=1).tolist()
    return [tuple(pairs[start : start + size]) for start, size in zip(starts, sizes, strict=True)]


def differences_of(found: Comparisons, is_killed: Array) -> list[Pairs]:
    """For each mutant, the outcomes that differ most: in the control, and in the mutant."""
    gaps = np.abs(found.in_mutant - found.in_control)
    is_wide_enough = gaps > _LEAST_SHARE_OF_THE_WIDEST_GAP * gaps[:, :1]
    most = np.where(is_killed, _KEPT_OF_KILLED, KEPT) * (found.distances >= SAME)
    is_kept = is_wide_enough & (np.arange(KEPT) < most[:, None])
    chances = zip(_rounded(found.in_control), _rounded(found.in_mutant), strict=True)
    return pairs_of(found.differing, chances, is_kept)


def _rounded(chances: Array) -> list[float]:
    scale = 10.0 ** (_DIGITS - np.ceil(np.log10(np.maximum(chances, IMPOSSIBLE))))
    return np.where(chances < IMPOSSIBLE, 0, np.rint(chances * scale) / scale).ravel().tolist()
