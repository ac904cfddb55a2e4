"""The inputs that suggested rows are chosen from. Every slice of a program has the same."""

from itertools import product
from random import Random

from quantum_transforms.cases.values import INPUT_LETTERS
from quantum_transforms.records.suite import Candidate
from quantum_transforms.seeds import derive_seed

_BASIS, _OTHERS = 32, 16
_SHARES_OF_ONES = (0.5, 0.9, 0.1, 0.5, 0.98, 0.02, 0.75, 0.25)
_ROUNDS_OF_MORE_BASIS = 4
_FEW_SUPERPOSED = 4


def candidate_rounds(
    size: int, num_bindings: int, seed: int, is_wide: bool
) -> list[list[Candidate]]:
    """A mutant is tried on a round only if no earlier one has killed it.

    A wide circuit has several. Superpositions come last there, since they are slow to simulate,
    and their outcomes may be too many for a row to expect.
    """
    random = Random(derive_seed(seed, "candidates", size))
    if 2**size <= _BASIS:
        basis = list(map("".join, product("01", repeat=size)))
    else:
        basis = ["1" * size, *("".join(random.choices("01", k=size)) for _ in range(_BASIS))]
    others = ["".join(random.choices(INPUT_LETTERS, k=size)) for _ in range(_OTHERS)]
    rounds = [[*basis, *others]]
    if is_wide:
        more = [_more_basis(size, random) for _ in range(_ROUNDS_OF_MORE_BASIS)]
        nearly_basis = [_nearly_basis(size, random) for _ in range(_OTHERS)]
        rounds = [basis, *more, nearly_basis, others[: _OTHERS // 4]]
    found, taken = [], set[str]()
    for inputs in rounds:
        fresh = [letters for letters in dict.fromkeys(inputs) if letters not in taken]
        found.append(
            [Candidate(each, binding) for binding in range(num_bindings) for each in fresh]
        )
        taken.update(fresh)
    return found


def _more_basis(size: int, random: Random) -> list[str]:
    """A long carry, or a gate with many controls, needs nearly all ones or nearly all zeros."""
    shares = _SHARES_OF_ONES * (_BASIS // len(_SHARES_OF_ONES))
    return ["".join(random.choices("10", (share, 1 - share), k=size)) for share in shares]


def _nearly_basis(size: int, random: Random) -> str:
    letters = random.choices("01", k=size)
    for place in random.sample(range(size), min(size, _FEW_SUPERPOSED)):
        letters[place] = random.choice(INPUT_LETTERS[2:])
    return "".join(letters)
