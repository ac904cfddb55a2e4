"""From a suspect to a finding, and from findings with one cause to one."""

import json
from collections.abc import Iterable
from typing import Any

from quantum_transforms.branches.registry import package_versions
from quantum_transforms.differential import probing
from quantum_transforms.differential.examining import OUR_SIDE, Suspect
from quantum_transforms.differential.features import NAME_FEATURES
from quantum_transforms.differential.scripts import write_script
from quantum_transforms.differential.shrinking import Shrinker, gist
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings
from quantum_transforms.work.dispatch import Dispatch

Finding = dict[str, Any]
"""As in `schemas/finding.avsc`."""

_KEPT_OUTCOMES = 64
_NOT_REPRODUCIBLE = ["not reproducible"]


def suspect_key(suspect: Suspect) -> str:
    """Refusals in the same words are one fault, and only one of them is shrunk."""
    cause = gist(suspect.message) if suspect.kind == probing.REFUSED else suspect.specimen
    return digest(suspect.branch, suspect.route, suspect.kind, cause)


def merge_suspects(suspects: Iterable[Suspect]) -> Suspect:
    listed = list(suspects)
    smallest = min(listed, key=lambda each: (len(each.specimen.text), each.specimen))
    return smallest._replace(programs=tuple(sorted({p for each in listed for p in each.programs})))


def merge_findings(findings: Iterable[Finding]) -> Finding:
    listed = list(findings)
    smallest = min(listed, key=lambda each: (each["gates"], len(each["qasm"]), each["qasm"]))
    return smallest | {"programs": sorted({name for each in listed for name in each["programs"]})}


def investigate(suspect: Suspect, dispatch: Dispatch) -> Finding:
    name = digest(*suspect[:3], suspect.specimen, gist(suspect.message))
    if stored := dispatch.restore(name):
        finding = json.loads(stored)
    else:
        finding = _shrunk(suspect, dispatch)
        if finding["features"] != _NOT_REPRODUCIBLE:
            dispatch.keep(name, json.dumps(finding).encode())
    return finding | {"programs": list(suspect.programs)}


def _shrunk(suspect: Suspect, dispatch: Dispatch) -> Finding:
    shrinker = Shrinker(suspect, dispatch)
    shrinker.shrink()
    features = shrinker.features() if shrinker.outcome else _NOT_REPRODUCIBLE
    # An error tells faults apart better than features do, unless it quotes a name from the program.
    by_words = suspect.kind == probing.REFUSED and features[0] not in NAME_FEATURES
    cause = gist(suspect.message) if by_words else features
    identity = f"{suspect.branch}-{suspect.route}-{digest(*suspect[:3], cause)[:8]}"
    needs = [*OUR_SIDE, dispatch.framework(suspect.branch)]
    shrunk = suspect._replace(specimen=shrinker.specimen)
    return {"id": identity} | dispatch.call(needs, _describe, shrunk, shrinker.outcome, features)


def _describe(
    suspect: Suspect, outcome: probing.Outcome | None, features: list[str], settings: Settings
) -> Finding:
    probe = probing.probe_of(suspect.specimen, settings)
    expected = probing.reference_of(probe.circuit).histogram
    observed: Any = outcome.message if outcome else suspect.message
    if outcome and suspect.kind == probing.WRONG_RESULT:
        seen = outcome.answer.histogram
        observed = {
            bits: weight / seen.total for bits, weight in seen.likeliest(_KEPT_OUTCOMES).items()
        }
    versions = package_versions(settings.specs[suspect.branch])
    noise = suspect.specimen.noise
    remark = f"// To be run with {noise}\n" * (noise.model != "none")
    finding = {
        "branch": suspect.branch,
        "route": suspect.route,
        "kind": suspect.kind,
        "features": features,
        "gates": len(probe.circuit.gates),
        "expected": expected.likeliest(_KEPT_OUTCOMES),
        "observed": observed,
        "version": ", ".join(
            f"{name.rpartition(' ')[2]} {number}" for name, number in versions.items()
        ),
        "qasm": suspect.specimen.text + remark,
    }
    return finding | {"python": write_script(finding, probe, expected, outcome, settings)}
