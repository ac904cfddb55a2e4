"""Each fault in docs/faults.md is confirmed by its standalone script."""

import re

from quantum_transforms import Settings
from quantum_transforms.circuit.noise import Noise
from quantum_transforms.differential import probing
from quantum_transforms.differential.scripts import write_script
from quantum_transforms.records.finding import FaultKind
from tests.support.runs import ROOT
from tests.support.scripts import run_scripts


def listed_faults():
    for section in (ROOT / "docs/faults.md").read_text().split("\n### ")[1:]:
        for route, kind, body in re.findall(r"\| `(\w+)` \| `(\w+)` \| `(.+?)` \|", section):
            yield section.split()[0].lower(), route, kind, body


def script_of(branch, route, kind, body):
    settings = Settings()
    head = "" if body.startswith("OPENQASM") else 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
    program = probing.StandaloneProgram(f"{head}{body}\n", Noise())
    probe, outcome = probing.probe_of(program, settings), None
    if kind != FaultKind.CRASH:
        (outcome,) = probing.try_routes([route], branch, program, settings)
        assert outcome.fault == kind, body
    finding = {"branch": branch, "route": route, "kind": kind, "features": []}
    finding |= dict.fromkeys(("version", "expected", "observed"), "")
    return write_script(finding, probe, probing.reference_of(probe).histogram, outcome, settings)


def test_every_listed_fault_is_there(write):
    faults = list(listed_faults())
    assert f"These {len(faults)} faults" in (ROOT / "docs/faults.md").read_text()
    paths = [write(f"fault{number}.py", script_of(*each)) for number, each in enumerate(faults)]
    results = run_scripts(paths)
    for path, (_, route, kind, body) in zip(paths, faults, strict=True):
        code, output = results[str(path)]
        assert code == (-11 if kind == FaultKind.CRASH else 1), body
        assert ("SystemExit: WRONG" in output) == (kind == "wrong_result" or "export" in route), (
            body
        )


def test_every_listed_fault_of_a_compiler_is_there():
    page = (ROOT / "docs/faults.md").read_text()
    paths = [(ROOT / "docs" / link).resolve() for link in re.findall(r"\]\((\S+\.py)\) \|", page)]
    assert f"These {len(paths)} causes" in page
    assert set((ROOT / "tests/contract/faults").glob("*.py")) <= set(paths)
    for path, (_, output) in run_scripts(paths).items():
        assert "SystemExit: WRONG RESULT" in output, path
