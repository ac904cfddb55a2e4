"""Gives a test the same random inputs on each mutant as on the user's own code."""

import random
from typing import Any

import numpy as np

from quantum_transforms.seeds import derive_seed

_entropy = random.Random()


def seed_randomness(*parts: object) -> None:
    """A test's own seeds come later, and so still hold."""
    seed = derive_seed(*parts)
    random.seed(seed)
    np.random.seed(seed % 2**32)
    _entropy.seed(seed + 1)
    # This is where a generator that is made without a seed gets its own.
    np.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]


def random_state() -> tuple[Any, ...]:
    """Changes whenever a number is drawn."""
    legacy: Any = np.random.get_state()
    return random.getstate(), _entropy.getstate(), legacy[1].tobytes(), legacy[2]
