"""The generated programs are valid, seeded, and have the answers that they claim."""

import pytest

from quantum_transforms import UsageError, generate_programs
from quantum_transforms.cases.families import FAMILIES
from quantum_transforms.cases.families.drafts import LIBRARY
from quantum_transforms.cases.row import parse_row
from quantum_transforms.circuit.gates import GATES
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.synthesis import in_basic_gates
from quantum_transforms.engines.selection import exact_distribution_of
from quantum_transforms.engines.statevector.exact import exact_distribution
from tests.support import reference
from tests.support.circuits import in_interferometer, parse


@pytest.mark.parametrize("family", FAMILIES)
def test_the_reference_is_right_on_every_family(family):
    for program in generate_programs({"language": 90, "wide": 3}.get(family, 20), [family], seed=3):
        noise = parse_row({"circuit.path": "p"} | program.noise).noise
        circuit = noise.apply(parse(program.qasm))
        expected = program.known or reference.distribution(circuit)
        assert reference.distance(exact_distribution_of(circuit), expected) < 1e-9, program.qasm


def test_a_program_depends_on_its_seed_family_and_number_alone():
    mixed = {program.name: program for program in generate_programs(104, seed=1)}
    assert {program.family for program in mixed.values()} == set(FAMILIES) - {"wide"}
    assert all(mixed[program.name] == program for program in generate_programs(3, ["echo"], seed=1))
    assert next(generate_programs(1, ["mirror"], seed=2)) != mixed["mirror-0000"]
    with pytest.raises(UsageError, match="Did you mean 'mirror'"):
        generate_programs(1, ["miror"])


def test_conformance_reaches_every_gate_in_every_order():
    programs = generate_programs(6 * len(LIBRARY), ["conformance"])
    gates = [circuit.gates[2 * circuit.num_qubits] for circuit in (parse(p.qasm) for p in programs)]
    assert {gate.name for gate in gates} == set(LIBRARY)
    assert len({gate.qubits for gate in gates if gate.name == "ccx"}) == 6
    angles = [gate.params[0] for gate in gates if gate.name == "cu3"]
    assert min(angles) < 0
    assert max(map(abs, angles)) > 6.3


@pytest.mark.parametrize("name", GATES)
def test_every_gate_can_be_built_from_basic_ones(name):
    circuit = in_interferometer(name, 2)
    rebuilt = Circuit.build(
        circuit.num_qubits, 0, [p for g in circuit.gates for p in in_basic_gates(g)]
    )
    assert reference.distance(exact_distribution(rebuilt), reference.distribution(circuit)) < 1e-9
