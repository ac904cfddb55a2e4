"""From a shrunk trial to its finding, whose id names the cause. This runs in a worker."""

from collections.abc import Iterator, Sequence

import numpy as np

from quantum_transforms.branches.compilers.oracle import PHASE
from quantum_transforms.branches.compilers.protocol import (
    BOUND,
    METHOD,
    PASS,
    Attempt,
    Ending,
    Trial,
)
from quantum_transforms.branches.compilers.tester import Tester
from quantum_transforms.branches.registry import load_tester, version_text
from quantum_transforms.circuit.qasm.structured_writer import write_structured
from quantum_transforms.circuit.structured import BlockKind, Call, StructuredProgram
from quantum_transforms.circuit.synthesis import controlled_matrix
from quantum_transforms.circuit.trace import Trace
from quantum_transforms.circuit.two_level import controlled_matrices
from quantum_transforms.differential.features import error_pattern
from quantum_transforms.differential.simplifications import SCAFFOLDING
from quantum_transforms.differential.structured_simplifications import (
    CONTROLS,
    PLAIN_GATES,
    structure_features,
)
from quantum_transforms.records.finding import KEPT_OUTCOMES, FaultKind, Finding, finding_id
from quantum_transforms.settings import Settings
from quantum_transforms.stats.histogram import Histogram

KIND_OF_ENDING = {
    Ending.WRONG: FaultKind.WRONG_RESULT,
    Ending.CRASHED: FaultKind.CRASH,
    Ending.TIMED_OUT: FaultKind.TIMEOUT,
    Ending.RAISED: FaultKind.REFUSED,
}

AFTER_OTHERS = "after other passes"
_VISIBLE = 0.01


def describe_trial(branch: str, trial: Trial, made: Attempt, settings: Settings) -> Finding:
    tester = load_tester(settings.specs[branch])
    assert tester is not None
    kind, version = KIND_OF_ENDING[made.ending], version_text(settings.specs[branch])
    features, cause = _features(trial, made)
    name = branch, made.culprit, kind.value
    # What a pass gets wrong only within a pipeline is taken for what it gets wrong alone, if any.
    indirect = finding_id(name, [AFTER_OTHERS, made.symptom == PHASE])
    # A pass that loses the phase mostly does so on many programs.
    is_common = made.is_indirect or (made.symptom == PHASE and made.culprit.startswith(PASS))
    aliases = [indirect] * (made.ending is Ending.WRONG and not is_common)
    features += [AFTER_OTHERS] * made.is_indirect
    trial, made, expected, observed = _made_visible(trial, made, tester)
    title = f"# {kind} in {version or branch}, route {made.culprit}: {', '.join(features)}."
    title += "\n# The program and the route are at the end. All before them is the check."
    return {
        "id": indirect if is_common else finding_id(name, cause),
        "branch": branch,
        "route": made.culprit,
        "kind": kind.value,
        "features": features,
        "routes": [trial.route],
        "aliases": aliases,
        "programs": [],
        "gates": sum(not call.body for call in trial.program.calls),
        "expected": expected.likeliest(KEPT_OUTCOMES),
        "observed": observed,
        "version": version,
        "qasm": write_structured(trial.program, lambda call: _in_table_gates(call, tester)),
        "python": f"{title}\n\n{tester.script(trial, made)}",
    }


def _made_visible(
    trial: Trial, made: Attempt, tester: Tester
) -> tuple[Trial, Attempt, Histogram, str | dict[str, float]]:
    """With what it should give and gives. A few more gates may show the fault in the outcomes."""
    first, observed = Histogram.of(tester.outcomes(trial, made)[0]), made.message
    if made.ending is not Ending.WRONG or made.symptom == PHASE:
        return trial, made, first, observed
    for program in _with_preparations(trial.program):
        longer = trial._replace(program=program)
        again = tester.attempt(longer)
        if (again.ending, again.culprit) == (made.ending, made.culprit):
            wanted, found = tester.outcomes(longer, again)
            right = Histogram.of(wanted)
            if found and (seen := Histogram.of(found)).distance(right) > _VISIBLE:
                return longer, again, right, seen.likeliest(KEPT_OUTCOMES)
    stage = trial.stages[made.stage]
    is_from_zeros = stage.promise.zeros or stage.route.startswith(METHOD)
    return trial, made, first, observed if is_from_zeros else f"On a random input state: {observed}"


def _with_preparations(program: StructuredProgram) -> Iterator[StructuredProgram]:
    qubits = range(program.num_qubits)
    flips, spread = ([Call(name, (qubit,)) for qubit in qubits] for name in "xh")
    turns = [Call("ry", (qubit,), (1.0,)) for qubit in qubits]
    starts = [[], *([each] for each in flips[:4]), *([each] for each in spread[:4]), flips, turns]
    for end in [[]] if program.is_measured else [[], spread]:
        for start in starts:
            yield program.with_statements([*start, *program.statements, *end])


def _features(trial: Trial, made: Attempt) -> tuple[list[str], object]:
    """What the program has, and the part of that which tells one cause from another.

    A pass that mishandles some plain gates mostly does so with many others.
    """
    calls = trial.program.calls
    names = sorted({call.name for call in calls})
    common: Sequence[str] = (*SCAFFOLDING, "ry") if len(calls) > 1 else ()
    if made.culprit.startswith(PASS) or made.culprit == BOUND:
        common = PLAIN_GATES
    others = [*structure_features(trial.program), *[PHASE] * (made.symptom == PHASE)]
    features = [*(name for name in names if name not in SCAFFOLDING), *others] or names
    telling = [name for name in names if name not in common]
    # A gate that is wrong under one kind of control, or in one kind of block, mostly is in others.
    alike = {kind.value: "block" for kind in BlockKind} | dict.fromkeys(
        CONTROLS if telling else (), "control"
    )
    causes = {
        Ending.WRONG: [*telling, *sorted({alike.get(each, each) for each in others})],
        Ending.RAISED: error_pattern(made.message),
    }
    return features or ["any gates"], causes.get(made.ending)


def _in_table_gates(call: Call, tester: Tester) -> Iterator[Call]:
    """From the matrix that the framework gives it, up to a phase."""
    size, trace = len(call.qubits), Trace()
    alone = StructuredProgram(size, 0, (call._replace(qubits=tuple(range(size))),))
    trace.apply(tester.matrix(alone), call.qubits)
    for part in controlled_matrices(trace.steps, {qubit: qubit for qubit in call.qubits}):
        if not np.allclose(part.matrix, np.eye(2), rtol=0, atol=1e-12):
            gates = controlled_matrix(tuple(part.matrix.flat), (*part.controls, part.target))
            yield from (
                Call(each.name, each.qubits, tuple(map(float, each.params))) for each in gates
            )
