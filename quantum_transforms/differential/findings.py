"""Under `ShrinkFaults`: from a raw finding to a finding, and one finding for each cause."""

import json
from collections.abc import Iterable

from quantum_transforms.branches.registry import package_versions
from quantum_transforms.differential.examining import Fault, RawFinding
from quantum_transforms.differential.features import NAME_FEATURES
from quantum_transforms.differential.probing import Outcome, probe_of, reference_of
from quantum_transforms.differential.routing import WITH_REFERENCE
from quantum_transforms.differential.scripts import write_script
from quantum_transforms.differential.shrinking import Shrinker, error_pattern
from quantum_transforms.records.finding import FaultKind, Finding
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import Dispatch

_KEPT_OUTCOMES = 64
_NOT_REPRODUCIBLE = ["not reproducible"]


def raw_finding_key(raw: RawFinding) -> str:
    """Refusals in the same words are one fault, and only one of them is shrunk."""
    is_refusal = raw.fault.kind is FaultKind.REFUSED
    return digest(raw.fault.name, error_pattern(raw.fault.message) if is_refusal else raw.program)


def merge_raw_findings(raw_findings: Iterable[RawFinding]) -> RawFinding:
    listed = list(raw_findings)
    smallest = min(listed, key=lambda each: (len(each.program.text), each.program))
    names = {name for each in listed for name in each.shown_by}
    return smallest._replace(shown_by=tuple(sorted(names)))


def merge_findings(findings: Iterable[Finding]) -> Finding:
    listed = list(findings)
    smallest = min(listed, key=lambda each: (each["gates"], len(each["qasm"]), each["qasm"]))
    return {**smallest, "programs": sorted({name for each in listed for name in each["programs"]})}


def shrink_finding(raw: RawFinding, dispatch: Dispatch) -> Finding:
    name = digest(raw.fault.name, raw.program, error_pattern(raw.fault.message))
    finding: Finding
    if stored := dispatch.restore(name):
        finding = json.loads(stored)
    else:
        finding = _shrunk(raw, dispatch)
        if finding["features"] != _NOT_REPRODUCIBLE:
            dispatch.keep(name, json.dumps(finding).encode())
    return {**finding, "programs": list(raw.shown_by)}


def _shrunk(raw: RawFinding, dispatch: Dispatch) -> Finding:
    shrinker = Shrinker(raw, dispatch)
    shrinker.shrink()
    features = shrinker.features() if shrinker.outcome else _NOT_REPRODUCIBLE
    setups = [*WITH_REFERENCE, dispatch.framework(raw.fault.branch)]
    shrunk = raw._replace(program=shrinker.program)
    return dispatch.call(setups, describe_finding, shrunk, shrinker.outcome, features)


def _finding_id(fault: Fault, features: list[str]) -> str:
    # An error tells faults apart better than features do, unless it quotes a name from the program.
    by_words = fault.kind is FaultKind.REFUSED and features[0] not in NAME_FEATURES
    cause = error_pattern(fault.message) if by_words else features
    return f"{fault.branch}-{fault.route}-{digest(*fault.name, cause)[:8]}"


def describe_finding(
    raw: RawFinding, outcome: Outcome | None, features: list[str], settings: Settings
) -> Finding:
    """Runs in a worker. `outcome` is None where the fault did not show again."""
    fault, noise, probe = raw.fault, raw.program.noise, probe_of(raw.program, settings)
    expected = reference_of(probe.circuit).histogram
    observed: str | dict[str, float] = outcome.message if outcome else fault.message
    if outcome and fault.kind is FaultKind.WRONG_RESULT:
        seen = outcome.answer.histogram
        likeliest = seen.likeliest(_KEPT_OUTCOMES)
        observed = {bits: weight / seen.total for bits, weight in likeliest.items()}
    versions = package_versions(settings.specs[fault.branch])
    remark = "" if noise.model == "none" else f"// To be run with {noise}\n"
    finding: Finding = {
        "id": _finding_id(fault, features),
        "branch": fault.branch,
        "route": fault.route,
        "kind": fault.kind.value,
        "features": features,
        "programs": list(raw.shown_by),
        "gates": len(probe.circuit.gates),
        "expected": expected.likeliest(_KEPT_OUTCOMES),
        "observed": observed,
        "version": ", ".join(f"{name.rpartition(' ')[2]} {n}" for name, n in versions.items()),
        "qasm": raw.program.text + remark,
        "python": "",
    }
    finding["python"] = write_script(finding, probe, expected, outcome, settings)
    return finding
