"""Before any branch runs a case: can an engine simulate it, and what will its mutants cost?"""

from functools import cache

from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.engines.cost import MUTANTS_PER_RUN, Cost, cost_of_a_verdict
from quantum_transforms.engines.protocol import CannotSimulateError, Engine
from quantum_transforms.engines.selection import FEW_QUBITS, ChosenEngine
from quantum_transforms.engines.table import AUTO, NATIVE
from quantum_transforms.scoring.jobs import job_for, row_circuit
from quantum_transforms.scoring.planning import AUDITED_MUTANTS
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.settings import Settings

# About a third of the mutants live, and are tried on other inputs.
_ROWS_FOR_OTHER_INPUTS = 8
# Of the three branches, Cirq and Qrisp are slower than Aer.
_RUNS_OF_A_CONTROL = 6


def with_cost_if_small(prepared: PreparedCase, settings: Settings) -> PreparedCase:
    """A small circuit is left to the sweep, at a cost that is known without loading it."""
    if not prepared.programs:
        return prepared
    row, circuit = prepared.case.rows[0], prepared.target(settings).mutants().circuit
    body = circuit.operations[: circuit.body_length]
    wires = (
        circuit.num_qubits + sum(not isinstance(each, Gate) for each in body) * circuit.is_dynamic
    )
    if wires > FEW_QUBITS or row.noise.model != "none" or settings.engine != AUTO:
        return prepared
    simulating = 2e-11 * len(body) * 2 ** max(wires, 6)
    each = cost_of_a_verdict(settings.shots_of(row), circuit.width) + simulating
    return _with_cost(
        prepared, Cost(1e-4 * len(body), each, MUTANTS_PER_RUN), _one_run(circuit, wires)
    )


def appraise(prepared: PreparedCase, settings: Settings) -> PreparedCase:
    """A row that is too wide for all engines gets that as its problem."""
    target, variants, costs = prepared.target(settings), list(prepared.variants), list[Cost]()
    for index, row in enumerate(target.rows):
        if variants[index].problem:
            continue
        tested = row_circuit(target, row, settings)
        if tested.is_wide and settings.engine != NATIVE:
            try:
                ChosenEngine(tested, AUTO)
            except CannotSimulateError as error:
                variants[index] = variants[index]._replace(problem=f"{row.path}: {error}")
                continue
        if not prepared.is_wide:
            prepared = prepared._replace(
                is_wide=tested.is_wide or _is_sampled(row, prepared, settings)
            )
        if prepared.selection.size and (tested.is_wide or not costs):
            try:
                engine = ChosenEngine(tested, settings.engine).first
            except CannotSimulateError:
                # The control can still be run, and the mutants will get the reason.
                continue
            _warm_up(type(engine))
            costs.append(engine.cost())
    prepared = prepared._replace(variants=tuple(variants))
    if not costs or any(each.problem for each in variants[: len(target.rows)]):
        return prepared
    mean = Cost(*(sum(each) / len(costs) for each in zip(*costs, strict=True)))
    wires = None if prepared.is_wide else tested.num_qubits
    return _with_cost(prepared, mean, _one_run(tested.circuit, wires))


def _one_run(circuit: Circuit, dense_wires: int | None) -> float:
    if dense_wires is None:
        return 0.5 + 5e-4 * len(circuit.operations)
    return 2e-3 + len(circuit.operations) * (4e-5 + 8e-10 * 2**dense_wires)


@cache
def _warm_up(engine: type[Engine]) -> None:
    """Other workers then find its kernels in the cache, and no timeout has to allow for them."""
    engine.warm_up()


def _is_sampled(row: Row, prepared: PreparedCase, settings: Settings) -> bool:
    """Whether it measures so often in mid-circuit that only our engines can be exact on it."""
    program = prepared.programs[settings.mutated]
    return bool(row.path and job_for(settings.mutated, row, program, settings).fewest_shots)


def _with_cost(prepared: PreparedCase, of_a_row: Cost, one_run: float) -> PreparedCase:
    """`one_run` is the seconds that a framework takes for the circuit."""
    rows = prepared.case.rows
    count = len(rows) + _ROWS_FOR_OTHER_INPUTS * bool(rows[0].inputs)
    to_start, each, sharing, _ = of_a_row
    before = one_run * (_RUNS_OF_A_CONTROL * len(rows) + AUDITED_MUTANTS)
    return prepared._replace(cost=Cost(count * to_start, count * each, sharing, before))
