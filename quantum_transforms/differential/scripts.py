"""The standalone script that shows a finding. It fails for as long as the fault is there."""

import numpy as np

from quantum_transforms.branches.registry import load_branch
from quantum_transforms.branches.routes import Probe
from quantum_transforms.differential.probing import Outcome, ruled_out
from quantum_transforms.records.finding import FaultKind, Finding
from quantum_transforms.settings import Settings
from quantum_transforms.stats.histogram import Histogram

_MOST_SHOTS = 10**6

_WRONG_RESULT = """\
found = run(shots={shots}, seed=1)
chance = found.get({outcome!r}, 0) / sum(found.values())
print("\\nThe first classical bit is leftmost. Outcomes:", dict(list(found.items())[:16]))
print("The probability of {outcome} should be {expected:.6g}, and is", chance)
if abs(chance - {expected!r}) > {tolerance:.3g}:
    raise SystemExit("WRONG RESULT")
"""

_IMPOSSIBLE_RESULT = """\
print("The first classical bit is leftmost. This outcome has the probability 0:", {outcome!r})
if {outcome!r} in run(shots={shots}, seed={seed}):
    raise SystemExit("WRONG RESULT")
"""

_WRONG_EXPORT = """\
exported, _ = run(shots=1, seed=1)
print(exported)
print({remark!r})
if exported == {text!r}:
    raise SystemExit("WRONG EXPORT")
"""

_NO_RESULT = """\
import faulthandler

faulthandler.enable()
faulthandler.dump_traceback_later({timeout:g}, exit=True)
print("This valid program should give", {expected!r}, flush=True)
print(run(shots={shots}, seed=1))
"""


def write_script(
    finding: Finding,
    probe: Probe,
    expected: Histogram,
    outcome: Outcome | None,
    settings: Settings,
) -> str:
    title = (
        f"{finding['kind']} in {finding['version'] or finding['branch']}, route {finding['route']}"
    )
    steps = load_branch(settings.specs[finding["branch"]]).route_script(finding["route"], probe)
    if outcome and outcome.exported:
        remark = (
            f"The circuit gives {finding['expected']}, but for this text: {finding['observed']}"
        )
        check = _WRONG_EXPORT.format(remark=remark, text=outcome.exported)
    elif outcome and outcome.answer.counts and (bits := ruled_out(probe, outcome.answer)):
        check = _IMPOSSIBLE_RESULT.format(outcome=bits, shots=probe.shots, seed=probe.seed)
    elif outcome and finding["kind"] == FaultKind.WRONG_RESULT:
        check = _check_of_result(
            expected, outcome.answer.histogram, outcome.answer.probabilities is not None
        )
    else:
        check = _NO_RESULT.format(
            timeout=settings.timeout, expected=finding["expected"], shots=probe.shots
        )
    return f"# {title}: {', '.join(finding['features'])}.\n\n{steps}\n\n\n{check}"


def _check_of_result(expected: Histogram, observed: Histogram, is_exact: bool) -> str:
    """Tests the outcome that is farthest off, with shots enough that luck cannot decide."""
    outcome = expected.top()
    if expected.width == observed.width:
        codes, wanted, got = expected.beside(observed)
        outcome = expected.bitstring(codes[np.abs(wanted - got / observed.total).argmax()])
    chance = expected.weight_of(outcome)
    tolerance = abs(chance - observed.weight_of(outcome) / observed.total) / 2
    shots = 1 if is_exact else min(_MOST_SHOTS, max(100, int(9 / tolerance**2)))
    return _WRONG_RESULT.format(
        shots=shots, outcome=outcome, expected=round(chance, 12), tolerance=tolerance
    )
