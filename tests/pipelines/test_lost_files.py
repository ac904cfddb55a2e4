"""Nothing that we write may cost a user a file, or mix one run's files with another's."""

import os
import shutil

import pytest

from quantum_transforms import RunResult
from tests.support.circuits import HEADER, ghz
from tests.support.runs import contents

QUICK = ("--branches", "qiskit", "--operators", "gate.remove")
AS_QMUTBENCH = ("--export_layout", "qmutbench", "--export_mutants")


@pytest.mark.parametrize("listing", [(), ("--list",)])
@pytest.mark.parametrize(
    ("theirs", "layout"),
    [
        ("lib/Origin_programs/p.qasm", "qmutbench"),
        ("lib/Mutated_programs/Mutants_p/mine.qasm", "qmutbench"),
        ("lib/case-000__remove_0_h.qasm", "flat"),
    ],
)
def test_an_export_replaces_no_file_of_the_users(mutate, write, tmp_path, theirs, layout, listing):
    own = write(theirs, ghz(2))
    program = own if "Origin" in theirs else write("p.qasm", ghz(2))
    export = ("--export_layout", layout, "--export_mutants", tmp_path / "lib")
    run = mutate("--programs", program, *QUICK, *export, *listing)
    assert (run.code, str(own) in run.err) == (2, True)
    assert (contents(tmp_path / "lib"), run.folder.exists()) == ({own: ghz(2).encode()}, False)


def test_an_exported_file_that_was_edited_is_the_users(mutate, write, tmp_path):
    command = ("--programs", write("p.qasm", ghz(2)), *QUICK, "--export_mutants", tmp_path / "lib")
    assert mutate(*command).code == 0
    edited = tmp_path / "lib/case-000__remove_0_h.qasm"
    edited.write_text(edited.read_text().replace("cx", "cz"))
    assert (mutate(*command).code, "cz" in edited.read_text()) == (2, True)


@pytest.mark.parametrize("layout", ["flat", "qmutbench"])
def test_an_export_replaces_the_earlier_export_of_its_programs(mutate, write, tmp_path, layout):
    notes = write("lib/notes.qasm", "mine")
    for size in (5, 2):
        program = write("p.qasm", ghz(size))
        export = ("--export_layout", layout, "--export_mutants", tmp_path / "lib")
        assert mutate("--programs", program, *QUICK, *export).code == 0
    mutants = [path for path in contents(tmp_path / "lib") if "emove" in path.name]
    assert (len(mutants), notes.read_text()) == (2, "mine")


def test_mutants_of_another_version_of_their_program_are_refused(mutate, write, tmp_path):
    mutate("--programs", write("p.qasm", ghz(2)), *QUICK, *AS_QMUTBENCH, tmp_path / "lib")
    origin = tmp_path / "lib/Origin_programs/p.qasm"
    origin.write_text(f"// A remark changes nothing.\n{origin.read_text()}")
    assert mutate("--mutants", tmp_path / "lib", *QUICK).code == 0
    origin.write_text(origin.read_text().replace("h q", "x q"))
    run = mutate("--mutants", tmp_path / "lib", *QUICK)
    assert (run.code, "another version" in run.err) == (2, True)


@pytest.mark.parametrize("changed", ["m.qasm", "gates.inc"])
def test_ready_made_mutants_are_identified_by_content(mutate, write, tmp_path, changed):
    write("lib/Origin_programs/p.qasm", HEADER + "qreg q[1]; x q[0];")
    folder = "lib/Mutated_programs/Mutants_p"
    write(f"{folder}/gates.inc", "gate g a { z a; }")
    write(f"{folder}/m.qasm", HEADER + 'include "gates.inc"; qreg q[1]; g q[0]; z q[0];')
    command = ("--mutants", tmp_path / "lib", "--branches", "qiskit")
    first = mutate(*command, run_id="r")
    path = tmp_path / folder / changed
    path.touch()
    assert (first.statuses["killed"], mutate(*command, run_id="r").code) == (1, 0)
    before = path.stat()
    path.write_text(path.read_text().replace("z ", "x "))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert mutate(*command, run_id="r").code == 2
    assert mutate(*command, "--reuse", first.folder).statuses["equivalent"] == 1


def test_a_finished_run_stays_whole_until_its_successor_is(mutate, write, tmp_path):
    command = ("--programs", write("p.qasm", ghz(2)), *QUICK)
    first = mutate(*command, run_id="r")
    theirs = [write(f"out/r/{name}", "mine") for name in ("report.html.bak", "survival-plot.png")]
    before, records = contents(first.folder), first.records()
    assert mutate(*command, "--export_mutants", write("a file", ""), run_id="r").code == 2
    # This one can be written at the start, and fails when the mutants come.
    write("late/Mutated_programs", "")
    assert mutate(*command, *AS_QMUTBENCH, tmp_path / "late", run_id="r").code == 4
    assert before.items() <= contents(first.folder).items()
    assert RunResult(first.folder).score == 1
    again = mutate(*command, "--export_mutants", tmp_path / "lib", run_id="r")
    assert (again.code, again.records(), RunResult(again.folder).score) == (0, records, 1)
    assert (contents(again.folder).keys() >= before.keys(), theirs[0].read_text()) == (True, "mine")
    assert not (again.folder / "attempts").exists()


@pytest.mark.parametrize("damaged", ["verdicts-mutants-*.avro", "summary.json"])
def test_the_same_command_mends_a_damaged_run(mutate, write, damaged):
    command = ("--programs", write("p.qasm", ghz(2)), *QUICK)
    first = mutate(*command, run_id="r")
    records = first.records()
    next(first.folder.glob(damaged)).write_text("{")
    assert mutate(*command, run_id="r").records() == records


@pytest.mark.parametrize("layout", ["flat", "qmutbench"])
def test_an_export_keeps_that_of_another_program(mutate, write, tmp_path, layout):
    export = (*QUICK, "--list", "--export_layout", layout, "--export_mutants", tmp_path / "lib")
    assert mutate("--programs", write("a/main.qasm", ghz(4)), *export).code == 0
    before = contents(tmp_path / "lib")
    run = mutate("--programs", write("b/main.qasm", ghz(2)), *export)
    assert (run.code, "another program" in run.err, contents(tmp_path / "lib")) == (2, True, before)


def test_an_export_leaves_nothing_stale_when_ids_shift(mutate, write, tmp_path):
    export = (*QUICK, "--list", "--export_mutants", tmp_path / "lib")
    for case_id, size in (("old", 4), ("new", 2)):
        write("p.qasm", ghz(size))
        assert mutate(*export, rows=[{"circuit.path": "p.qasm", "test.case_id": case_id}]).code == 0
    assert sorted(path.stem for path in contents(tmp_path / "lib")) == [
        "new__remove_0_h",
        "new__remove_1_cx",
    ]


@pytest.mark.parametrize("listing", [(), ("--list",)])
def test_a_typo_or_a_copy_costs_no_export(mutate, write, tmp_path, listing):
    command = (
        "--programs",
        write("p.qasm", ghz(2)),
        *QUICK,
        *listing,
        *AS_QMUTBENCH,
        tmp_path / "lib",
    )
    assert mutate(*command).code == 0
    before = contents(tmp_path / "lib")
    write("p.qasm", ghz(2) + "bogus;")
    assert (mutate(*command).code, contents(tmp_path / "lib")) == (3, before)
    mutant = next(path for path in before if "Remove" in path.name)
    copy = shutil.copy(mutant, mutant.with_name("keep.qasm"))
    write("p.qasm", ghz(2))
    assert (mutate(*command).code, copy.exists()) == (2, True)
