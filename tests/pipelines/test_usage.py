"""Bad usage, `--list` and `--export_mutants`."""

import pytest
from qiskit import qasm2

from tests.support import reference
from tests.support.circuits import CASES, case, ghz, parse
from tests.support.runs import start_process


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--operaters", "none"], "unknown option '--operaters'. Did you mean --operators?"),
        (["--runer=DirectRunner"], "Did you mean --runner?"),
        (["--oper", "none"], "unknown option '--oper'"),
        (["stray.qasm"], "goes after --programs"),
        (["--operators", "gate.ad"], "unknown operator 'gate.ad'. Did you mean 'gate.add'?"),
        (["--operators", "none,gate.add"], "`none`, alone"),
        (["--branches", "qiskit,circ"], "Did you mean 'cirq'?"),
        (["--branches", ""], "unknown branch"),
        (["--branches", "cirq", "--mutated_branch", "qiskit"], "--mutated_branch: unknown branch"),
        (["--oracle", "tops"], "Did you mean 'top'?"),
        (["--engine", "fast"], "auto, statevector, stabilizer, sparse, mps, native"),
        (["--shots", "0"], "--shots: got '0', but expected greater than or equal to 1"),
        (["--shots", "many"], "--shots: got 'many', but expected a valid integer"),
        (["--shots", "10000001"], "less than or equal to 10000000"),
        (["--alpha", "nan"], "--alpha"),
        (["--max_qubits", "5000"], "less than or equal to 4096"),
        (["--mutants_per_row", "-1"], "a whole number or `all`"),
        (["--fail_under", "101"], "a percentage from 0 to 100"),
        (["--override", "cirq"], "BRANCH:COLUMN=VALUE"),
        (["--override", "cirq:grover.marked=00"], "Did you mean 'grover.marked_state'?"),
        (["--override", "cirq:grover.marked_state=2"], "expected a bitstring"),
        (["--override", "circ:grover.marked_state=0"], "--override: unknown branch"),
        (["--programs", CASES, "--override", "cirq:grover.marked_state=0"], "no row has a use"),
        (["--programs", CASES, "--oracle", "expected"], "no row has one"),
        (["--programs", "no/such/*.qasm"], "matches nothing"),
        (["--matrix", "no.json"], "--matrix: 'no.json' matches nothing"),
        (["--matrix", "ftp://host/m.json"], "a file system that Beam does not have"),
        (["--runner", "DaskRunner"], "only the last of a pipeline's outputs"),
        (["--runner", "Nonesuch"], "--runner Nonesuch"),
        (["--direct_num_workers", "two"], "invalid int value"),
        (["--reuse", "nowhere"], "is not the folder of a run"),
    ],
)
def test_bad_usage_is_one_clear_line(mutate, flags, words):
    run = mutate(*flags)
    assert run.code == 2
    assert words in run.err
    assert "Traceback" not in run.err
    assert not run.folder.exists()


def test_a_run_id_cannot_leave_the_output_folder(mutate):
    assert mutate(run_id="../escape").code == 2


def test_a_missing_program_of_a_matrix_is_bad_usage(mutate):
    run = mutate(rows=[{"circuit.path": "gone.qasm"}])
    assert run.code == 2
    assert "relative to the matrix" in run.err


def test_an_expectation_of_the_wrong_length_is_an_error(mutate, write):
    write("ghz.qasm", ghz(4))
    run = mutate(rows=[{"circuit.path": "ghz.qasm", "test.expected": "11"}])
    assert (run.code, run.statuses) == (3, {"error": 1})
    assert "spreadsheet" in run.controls[0]["assert"]["message"]


def test_labels_reach_the_records(mutate):
    row = {"grover.marked_state": "10", "test.case_id": "mine", "meta.Owner": "é", "meta.n": 3}
    run = mutate("--operators", "gate.remove,marked_state.bitflip", rows=[row])
    assert all(record["meta"] == {"Owner": "é", "n": "3"} for record in run.records())
    assert {record["mut"]["base_case_id"] for record in run.mutants} == {"mine"}


def test_list_names_the_mutants_of_a_run_and_runs_none(mutate):
    flags = ("--operators", "gate.add,gate.remove,marked_state.bitflip", "--mutants_per_row", 20)
    listed = mutate(*flags, "--list")
    assert (listed.code, listed.folder.exists()) == (0, False)
    ids = sorted(line.split("\t")[0] for line in listed.out.splitlines())
    assert ids == [record["test"]["case_id"] for record in mutate(*flags).mutants]


@pytest.mark.parametrize("name", ["teleportation", "user_gate_named_swap", "crossed_measurement"])
def test_exported_mutants_are_the_ones_that_were_scored(mutate, tmp_path, name):
    operators = "gate.add,gate.remove,gate.replace,rotation.perturb,operands.swap"
    flags = ("--operators", operators, "--mutants_per_row", 40, "--export_mutants", tmp_path / "x")
    run = mutate("--programs", CASES / f"{name}.qasm", *flags)
    assert len(list((tmp_path / "x").iterdir())) == len(run.mutants) == 40
    for record in run.mutants:
        text = (tmp_path / "x" / f"{record['test']['case_id']}.qasm").read_text()
        qasm2.loads(text, strict=True)
        qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
        distance = reference.distance(
            reference.distribution(parse(text)), case(name)[1]["distribution"]
        )
        assert record["mutation"]["distance"] == pytest.approx(distance, abs=1e-6)


def test_a_case_id_cannot_leave_the_export_folder(mutate, tmp_path):
    row = {"grover.marked_state": "10", "test.case_id": "../up", "mut.applied": True}
    mutate("--export_mutants", tmp_path / "x", rows=[row])
    assert [path.name for path in (tmp_path / "x").iterdir()] == ["%2E.%2Fup.qasm"]


FAST = ("--branches", "qiskit")


def test_a_file_name_that_is_not_utf8_is_refused(mutate, write):
    run = mutate("--programs", write("in/caf\udce9.qasm", ghz(2)).parent)
    assert (run.code, "Rename the file" in run.err) == (2, True)


def test_a_closed_output_does_not_change_the_exit_code(write, tmp_path):
    flags = ("--programs", write("bad.qasm", "nonsense"), "--output", tmp_path, *FAST)
    with start_process(*flags) as process:
        process.stdout.close()
        assert process.wait() == 3
