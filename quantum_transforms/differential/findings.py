"""Under `ShrinkFaults`: from a raw finding to a finding, and one finding for each cause."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal

from quantum_transforms.branches.compilers.oracle import PHASE
from quantum_transforms.branches.compilers.protocol import PASS
from quantum_transforms.branches.registry import version_text
from quantum_transforms.branches.routes import RouteKind
from quantum_transforms.circuit.gates import GATES
from quantum_transforms.differential.compiling import explained
from quantum_transforms.differential.examining import Fault, RawFinding
from quantum_transforms.differential.features import NAME_FEATURES, error_pattern
from quantum_transforms.differential.probing import Outcome, exact_of, probe_of
from quantum_transforms.differential.routing import WITH_REFERENCE
from quantum_transforms.differential.scripts import write_script
from quantum_transforms.differential.shrinking import Shrinker
from quantum_transforms.differential.structured_simplifications import PLAIN_GATES
from quantum_transforms.differential.trial_findings import AFTER_OTHERS
from quantum_transforms.records.finding import KEPT_OUTCOMES, FaultKind, Finding, finding_id
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.stats.distribution import Distribution
from quantum_transforms.stats.histogram import Histogram

_NOT_REPRODUCIBLE = ["not reproducible"]


def raw_finding_key(raw: RawFinding) -> str:
    """Refusals in the same words are one fault, and only one of them is shrunk."""
    if raw.finding:
        return raw.finding["id"]
    is_refusal = raw.fault.kind is FaultKind.REFUSED
    return digest(raw.fault.name, error_pattern(raw.fault.message) if is_refusal else raw.program)


def merge_raw_findings(raw_findings: Iterable[RawFinding]) -> RawFinding:
    listed = list(raw_findings)
    smallest = min(listed, key=lambda each: (len(each.program.text), each.program))
    names = {name for each in listed for name in each.shown_by}
    findings = [each.finding for each in listed if each.finding]
    finding = merge_findings(findings) if findings else None
    return smallest._replace(shown_by=tuple(sorted(names)), finding=finding)


def merge_findings(findings: Iterable[Finding]) -> Finding:
    listed = list(findings)
    return _joined(min(listed, key=_size), listed)


def _size(finding: Finding) -> tuple[bool, int, int, str, int, str]:
    """Other passes may make many gates of one, so what a pass gets wrong alone is plainer."""
    qasm, python = finding["qasm"], finding["python"]
    is_indirect = AFTER_OTHERS in finding["features"]
    return is_indirect, finding["gates"], len(qasm), qasm, len(python), python


def _joined(kept: Finding, findings: Sequence[Finding]) -> Finding:
    def union(field: Literal["programs", "routes", "aliases"]) -> list[str]:
        return sorted({name for each in findings for name in each[field]})

    return kept | {
        "programs": union("programs"),
        "routes": union("routes"),
        "aliases": union("aliases"),
    }


def absorb_aliases(findings: Iterable[Finding]) -> list[Finding]:
    """Joins findings of one route that are the same fault, reached by a longer way."""
    by_id = {each["id"]: each for each in sorted(findings, key=lambda each: each["id"])}
    for name in list(by_id):
        if owner := next((each for each in by_id.values() if _covers(each, by_id[name])), None):
            absorbed = by_id.pop(name)
            absorbed = absorbed | {"aliases": [*absorbed["aliases"], name]}
            by_id[owner["id"]] = _joined(owner, [owner, absorbed])
    return list(by_id.values())


def _covers(owner: Finding, other: Finding) -> bool:
    """A pass that is wrong on some uncommon gate alone is so too with more around that gate."""
    if other["id"] in owner["aliases"]:
        return True
    own, more = set(owner["features"]), set(other["features"])
    gates = (name for name in own if name in GATES or name.endswith("Gate"))
    is_telling = owner["route"].startswith(PASS) and not set(PLAIN_GATES).issuperset(gates)
    is_alike = owner["kind"] == other["kind"] == FaultKind.WRONG_RESULT and PHASE not in more
    return is_telling and is_alike and own < more


def shrink_finding(raw: RawFinding, dispatch: Dispatch) -> Finding:
    if raw.finding:
        return raw.finding | {"programs": list(raw.shown_by)}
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
    finding = dispatch.call(setups, describe_finding, shrunk, shrinker.outcome, features)
    branch, route, route_kind, kind, _ = raw.fault
    is_wrong_optimiser = route_kind is RouteKind.OPTIMISER and kind is FaultKind.WRONG_RESULT
    if is_wrong_optimiser and (cause := explained(branch, route, shrinker.program, dispatch)):
        return cause | {"routes": [route], "aliases": [*cause["aliases"], finding["id"]]}
    return finding


def _finding_id(fault: Fault, features: list[str]) -> str:
    # An error tells faults apart better than features do, unless it quotes a name from the program.
    by_words = fault.kind is FaultKind.REFUSED and features[0] not in NAME_FEATURES
    cause = error_pattern(fault.message) if by_words else features
    return finding_id(fault.name, cause)


def _some_outcomes(exact: Distribution, seed: int) -> Histogram:
    """Of a distribution that cannot be listed, each with its probability."""
    drawn = exact.sample(KEPT_OUTCOMES, seed).likeliest()
    return Histogram.of({bits: exact.probability(bits) for bits in drawn})


def describe_finding(
    raw: RawFinding, outcome: Outcome | None, features: list[str], settings: Settings
) -> Finding:
    """Runs in a worker. `outcome` is None where the fault did not show again."""
    fault, noise, probe = raw.fault, raw.program.noise, probe_of(raw.program, settings)
    exact = exact_of(probe)
    expected = exact.listed() or _some_outcomes(exact, probe.seed)
    observed: str | dict[str, float] = outcome.message if outcome else fault.message
    if outcome and fault.kind is FaultKind.WRONG_RESULT:
        seen = outcome.answer.histogram
        likeliest = seen.likeliest(KEPT_OUTCOMES)
        observed = {bits: weight / seen.total for bits, weight in likeliest.items()}
    remark = "" if noise.model == "none" else f"// To be run with {noise}\n"
    finding: Finding = {
        "id": _finding_id(fault, features),
        "branch": fault.branch,
        "route": fault.route,
        "kind": fault.kind.value,
        "features": features,
        "routes": [fault.route],
        "aliases": [],
        "programs": list(raw.shown_by),
        "gates": len(probe.circuit.gates),
        "expected": expected.likeliest(KEPT_OUTCOMES),
        "observed": observed,
        "version": version_text(settings.specs[fault.branch]),
        "qasm": raw.program.text + remark,
        "python": "",
    }
    finding["python"] = write_script(finding, probe, expected, outcome, settings)
    return finding
