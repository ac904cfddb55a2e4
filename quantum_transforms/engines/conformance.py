"""The one assertion that holds any engine to the protocol. Aer says what is right."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import inf, isnan
from random import Random

import numpy as np

from quantum_transforms.branches.running import answer_jobs
from quantum_transforms.cases.case import Case
from quantum_transforms.cases.families import generate_programs
from quantum_transforms.cases.inputs import preparation
from quantum_transforms.circuit.edit import Change, Edit, Rewrite
from quantum_transforms.circuit.gates import GATES, arity, num_params
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.circuit.noise import Noise
from quantum_transforms.circuit.reading import parse_program
from quantum_transforms.circuit.source import Source
from quantum_transforms.engines.audit import DISTANCE_TOLERANCE
from quantum_transforms.engines.protocol import CannotSimulateError, Engine, RowCircuit
from quantum_transforms.errors import require
from quantum_transforms.limits import Limits
from quantum_transforms.mutation.gate_mutants import GateMutants
from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from quantum_transforms.mutation.sampling import take_turns
from quantum_transforms.mutation.sites import Sites
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    FAILS_ON_SHOTS,
    ONLY_BOUNDED,
    OTHER_TOP,
    ComparisonOptions,
    Comparisons,
)
from quantum_transforms.stats.distribution import Distribution
from quantum_transforms.stats.histogram import SAME, Histogram
from quantum_transforms.stats.reference import counts_fit

_JUDGE = "qiskit"
_FAMILIES = ("clifford_t", "universal", "parity", "reuse", "algorithms")
_MUTANTS_OF_A_PROGRAM = 30
_MUTANTS_OF_A_GATE = 2
_MOST_QUBITS = 6
_OPTIONS = ComparisonOptions(shots=200, alpha=1e-6, seed=1)
_SPECIAL_PROGRAMS = {
    "one qubit": "qubit q; h q; s q; h q;",
    "classical gates": "qubit[3] q; x q[0]; cx q[0], q[2]; ccx q[2], q[0], q[1];",
    "an idle qubit": "qubit[3] q; bit[2] c; h q[2]; cx q[2], q[0]; c[1] = measure q[0];",
    "a computed outcome": "qubit[2] q; h q[0]; x q[1]; bit c = measure q[0]; c ^= 1; "
    "bit[2] both = measure q;",
}


def assert_engine_conforms(engine: type[Engine], *, seed: int = 0) -> list[str]:
    """Asserts that an engine is right on each circuit and mutant that it takes.

    It tries every gate and operator, with partial and mid-circuit measurement, conditions, inputs
    and noise. Returns the names of the circuits that the engine refused.
    """
    refused, compared = [], 0
    circuits = [(*each, _MUTANTS_OF_A_PROGRAM) for each in _programs(seed)]
    circuits += [(*each, _MUTANTS_OF_A_GATE) for each in _single_gates(seed)]
    for name, tested, num_mutants in circuits:
        try:
            made = engine(tested)
        except CannotSimulateError as reason:
            require(bool(str(reason)), f"it refuses {name} and gives no reason")
            refused.append(name)
            continue
        try:
            compared += _check(made, _changes(tested.circuit, num_mutants, seed))
        except AssertionError as error:
            failure = AssertionError(f"{engine.__name__} is wrong on {name}: {error}")
            failure.add_note("\n".join(map(str, tested.circuit.operations)))
            raise failure from None
    require(compared > 0, f"{engine.__name__} compares no mutant of any circuit")
    return refused


def _programs(seed: int) -> Iterator[tuple[str, RowCircuit]]:
    texts = {
        each.name: each.qasm for each in generate_programs(4 * len(_FAMILIES), _FAMILIES, seed)
    }
    for name, body in _SPECIAL_PROGRAMS.items():
        texts[name] = f'include "stdgates.inc"; {body}'
    for name, text in texts.items():
        circuit = parse_program(Source(name, text), Limits()).circuit
        plain = RowCircuit(circuit, _OPTIONS, branch=_JUDGE)
        if circuit.num_qubits <= _MOST_QUBITS:
            yield name, plain
        if name in _SPECIAL_PROGRAMS:
            yield f"{name}, with an input", plain._replace(preparation=preparation([0], "r"))
            for model in ("depolarizing", "amplitude_damping", "readout"):
                noise = Noise(model, error_1q=0.2, error_2q=0.3, readout_error=0.1)
                yield f"{name}, with {model} noise", plain._replace(noise=noise)


def _single_gates(seed: int) -> Iterator[tuple[str, RowCircuit]]:
    """Each gate of the table, between layers that make its phases and its operands' order show."""
    random = Random(seed)

    def rotations(qubit: int) -> list[Gate]:
        return [Gate(axis, (qubit,), (random.uniform(0.7, 2.3),)) for axis in ("ry", "rx")]

    # These are for the engines that refuse rotations.
    def cliffords(qubit: int) -> list[Gate]:
        names = random.choice((["h"], ["h", "s"], ["s", "h"], ["h", "s", "h"]))
        return [Gate(name, (qubit,)) for name in names]

    for name in GATES:
        size = arity(name) or 4
        for layer in (rotations, cliffords):
            before, after = ([g for qubit in range(size) for g in layer(qubit)] for _ in range(2))
            angles = tuple(random.uniform(0.4, 2.7) for _ in range(num_params(name)))
            gate = Gate(name, tuple(random.sample(range(size), size)), angles)
            circuit = Circuit.build(size, 0, [*before, gate, *after])
            yield f"{name} between {layer.__name__}", RowCircuit(circuit, _OPTIONS, branch=_JUDGE)


def _changes(circuit: Circuit, count: int, seed: int) -> list[Change]:
    """The operators take turns. The last change is given whole, as a ready-made mutant may be."""
    mutants = GateMutants(Sites(circuit), seed, Case(()))
    turns = take_turns({name: mutants.total(name) for name in GATE_OPERATORS}, seed)
    keys = [mutants.key(name, number) for name, number in islice(turns, count)]
    *edits, last = mutants.with_keys(keys)
    return [*edits, Rewrite(last.key, last.apply(circuit))]


def _check(engine: Engine, changes: Sequence[Change]) -> int:
    """Returns how many of the mutants it compared."""
    require(all(0 < each < inf for each in engine.cost()[:3]), f"its cost is {engine.cost()}")
    jobs = [engine.tested.job(change) for change in (None, *changes)]
    control, *mutants = (answer.probabilities for answer in answer_jobs(jobs, _JUDGE))
    if control is None:
        return 0
    if own := engine.control():
        _check_distribution(own, control, "the control")
    seen, simulated = engine.compare(changes), engine.distributions(changes)
    backwards = engine.compare(changes[::-1]).take(slice(None, None, -1))
    for field in ("flags", "counts"):
        pair = (getattr(each.comparisons, field) for each in (seen, backwards))
        require(np.array_equal(*pair), f"the {field} of a mutant depend on the others")
    for index, (change, mutant) in enumerate(zip(changes, mutants, strict=True)):
        if not seen.engines[index]:
            is_due = engine.takes_every_edit and isinstance(change, Edit)
            require(not is_due, f"it claims to take every edit, and leaves {change}")
        elif mutant:
            _check_comparison(seen.comparisons.take(index), control, mutant, str(change))
            if for_the_audit := simulated[index]:
                _check_distribution(for_the_audit.distribution, mutant, str(change))
            else:
                require(not engine.is_audited, f"it gives the audit nothing for {change}")
    return int(np.count_nonzero(seen.engines))


def _check_distribution(own: Distribution, right: Histogram, what: str) -> None:
    require(own.width == right.width, f"{what} has outcomes of {own.width} bits")
    error = sum(abs(own.probability(bits) - chance) for bits, chance in right.likeliest().items())
    require(error <= DISTANCE_TOLERANCE, f"the probabilities of {what} are off by {error:.3g}")
    counts = own.sample(_OPTIONS.shots, seed=1)
    require(counts_fit(right, counts, _OPTIONS.alpha), f"the shots of {what} do not fit")
    require(counts.distance(own.sample(_OPTIONS.shots, 1)) == 0, "a seed does not fix its shots")


def _check_comparison(found: Comparisons, control: Histogram, mutant: Histogram, what: str) -> None:
    """`found` has the single values of one mutant."""
    distance, flags = control.distance(mutant), int(found.flags)
    if distance < SAME:
        require(
            not flags & ~ONLY_BOUNDED,
            f"{what} has the control's distribution, but is said to differ",
        )
    for outcome in found.commonest[found.counts > 0].astype(str):
        require(mutant.probability(outcome) > 0, f"{what} shows the impossible outcome {outcome}")
    if isnan(found.distances):
        require(distance < 0.9 or bool(flags & FAILS_ON_SHOTS), f"{what} is far off, unnoticed")
        return
    is_close = abs(found.distances - distance) <= DISTANCE_TOLERANCE
    require(bool(is_close), f"{what} is at distance {distance:.6g}, not {found.distances:.6g}")
    require(bool(flags & DIFFERS) == (distance >= SAME), f"{what} has the wrong DIFFERS")
    if distance >= SAME and found.differing[0]:
        _check_differences(found, control, mutant, what)
    shares_a_top = np.isin(control.top_codes(), mutant.top_codes()).any()
    require(bool(flags & OTHER_TOP) != shares_a_top, f"{what} has the wrong OTHER_TOP")


def _check_differences(
    found: Comparisons, control: Histogram, mutant: Histogram, what: str
) -> None:
    """An engine need not say which outcomes differ most, but what it says goes into the report."""
    _, own, other = control.beside(mutant)
    widest = abs(found.in_control[0] - found.in_mutant[0])
    is_widest = widest >= 0.999 * np.abs(own - other).max() - DISTANCE_TOLERANCE
    require(bool(is_widest), f"{what} has an outcome that differs more than those it names")
    for outcome, *said in zip(found.differing, found.in_control, found.in_mutant, strict=True):
        right = [side.probability(outcome.decode()) for side in (control, mutant)]
        is_right = np.allclose(said, right, rtol=0, atol=DISTANCE_TOLERANCE)
        require(is_right, f"{what} gives {outcome.decode()} the chances {said}, not {right}")
