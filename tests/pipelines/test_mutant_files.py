"""Exported and ready-made mutants, through the command."""

import os

import pytest

from tests.support.circuits import ghz
from tests.support.runs import by_name


def test_the_layout_of_qmutbench_out_and_in(mutate, write, tmp_path):
    program = write("ghz_3.qasm", ghz(3).replace("creg c[3];", "creg unused[3]; creg c[3];"))
    made = mutate(
        "--programs", program, "--export_mutants", tmp_path / "x", "--export_layout", "qmutbench"
    )
    folder = tmp_path / "x/Mutated_programs/Mutants_ghz_3"
    names = {path.name for path in folder.iterdir()}
    assert {
        "AddGate_x_inGap_5_.qasm",
        "RemoveGate_3_.qasm",
        "ReplaceGate_x_inPositionOfGate_1.qasm",
    } <= names
    read = mutate("--mutants", tmp_path / "x")
    assert read.code == 0

    def outcomes(run):
        return sorted(
            (
                *(r["mut"][k] for k in ("operator", "gate", "position", "place")),
                r["mutation"]["status"],
            )
            for r in run.mutants
        )

    assert outcomes(read) == outcomes(made)
    (folder / "RemoveGate_3_.qasm").write_text(program.read_text().replace("cx", "//"))
    (folder / "RemoveGate_2_.qasm").write_text("OPENQASM 2.0; broken")
    (folder / "by_hand.qasm").write_text(program.read_text())
    changed = by_name(mutate("--mutants", tmp_path / "x", "--reuse", read.folder))
    assert changed["RemoveGate_3_"]["mutation"]["distance"] == pytest.approx(0.5)
    assert "RemoveGate_2_.qasm, line 1" in changed["RemoveGate_2_"]["assert"]["message"]
    assert (changed["by_hand"]["mut"]["operator"], changed["by_hand"]["mutation"]["status"]) == (
        "other",
        "equivalent",
    )
    assert len(mutate("--mutants", tmp_path / "x", "--operators", "gate.replace").mutants) == 19
    assert mutate("--mutants", tmp_path).code == 2


def test_the_export_can_be_filtered(mutate, write, tmp_path):
    filters = (
        "--export_status",
        "killed",
        "--export_operators",
        "gate.add",
        "--export_distance",
        "0.9:",
    )
    run = mutate(
        "--programs", write("p.qasm", ghz(3)), "--export_mutants", tmp_path / "x", *filters
    )
    wanted = [
        r
        for r in run.mutants
        if r["mut"]["operator"] == "gate.add" and r["mutation"]["distance"] > 0.9
    ]
    assert 0 < len(wanted) < run.statuses["killed"]
    assert {path.stem for path in (tmp_path / "x").iterdir()} == {
        record["test"]["case_id"] for record in wanted
    }


FAST = ("--branches", "qiskit")


def test_a_ready_made_mutant_is_read_alone_and_afresh(mutate, write, tmp_path):
    write("x/Origin_programs/p.qasm", ghz(2))
    write("x/Mutated_programs/Mutants_p/a.qasm", ghz(2) + f"h q[{'9' * 25}];")
    other = write("x/Mutated_programs/Mutants_p/b.qasm", ghz(2).replace("h q", "x q"))
    first = mutate(*FAST, "--mutants", tmp_path / "x")
    assert (first.code, first.statuses) == (3, {"control": 1, "error": 1, "killed": 1})
    before = other.stat()
    other.write_text(ghz(2))
    os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
    again = mutate(*FAST, "--mutants", tmp_path / "x", "--reuse", first.folder)
    assert again.statuses == {"control": 1, "error": 1, "equivalent": 1}


def test_a_program_that_cannot_be_exported_keeps_its_verdicts(mutate, write, tmp_path):
    body = "h q[0]; c[0] = measure q[0]; if (c == 1) { x q[1]; } else { h q[1]; }"
    text = f'OPENQASM 3.0; include "stdgates.inc"; qubit[2] q; bit[11] c; {body}'
    programs = write("else.qasm", text + "c[1] = measure q[1];"), write("ghz.qasm", ghz(2))
    flags = (*FAST, "--programs", *programs, "--mutants_per_row", 4)
    run = mutate(*flags, "--export_mutants", tmp_path / "x")
    assert (run.code, len(run.mutants), len(list((tmp_path / "x").iterdir()))) == (3, 8, 4)
    assert "else.qasm: its mutants were not exported" in run.summary["notes"][-1]
    assert mutate(*flags, "--list", "--export_mutants", tmp_path / "y").code == 3
