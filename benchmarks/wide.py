"""The engines against Stim, MQT DDSIM and Aer on wide circuits, for each mutant, on one core.

python -m benchmarks.wide [family:qubits | surface_code:distance | file.qasm ...]
"""

import sys
from pathlib import Path
from statistics import geometric_mean, mean

import numpy as np

from benchmarks import wide_peers
from benchmarks.circuits import all_edits, mqt_circuit, sample_of_mutants, surface_code
from benchmarks.scoring import time_for_each_mutant
from benchmarks.timing import print_heading, print_row
from quantum_transforms.circuit.reading import parse_program
from quantum_transforms.circuit.source import Source
from quantum_transforms.limits import Limits

CIRCUITS = """
    ghz:50 ghz:400 bv:80 dj:64 graphstate:100 wstate:60 qft:48 qpeexact:32 qftentangled:30
    cdkm_ripple_carry_adder:130 vbe_ripple_carry_adder:64 draper_qft_adder:32
    vqe_real_amp:40 vqe_su2:30 qnn:48 surface_code:5 surface_code:11
""".split()

_SAMPLED, _MOST_SITES, _PATIENCE = 8, 64, 1.5


def circuit_of(name):
    if name.endswith(".qasm"):
        return parse_program(Source(name, Path(name).read_text()), Limits()).circuit
    family, size = name.split(":")
    return surface_code(int(size)) if family == "surface_code" else mqt_circuit(family, int(size))


def theirs(circuit):
    """Each peer's mean on the mutants that it finished, and the mean of the fastest for each.

    Stim's time on the mutants that it can run also counts for those that it cannot.
    """
    mutants, times = sample_of_mutants(circuit, _SAMPLED), {}
    if wide_peers.with_stim(circuit):
        found = wide_peers.times_of(wide_peers.with_stim, [circuit, *mutants], lambda _: _PATIENCE)
        times["Stim"] = np.full(_SAMPLED, mean(filter(None, found)))
    fastest = times.get("Stim", np.full(_SAMPLED, np.nan))
    for name, peer in (
        ("Aer", wide_peers.with_aer_stabilizer),
        ("Aer", wide_peers.with_aer_mps),
        ("DDSIM", wide_peers.with_ddsim),
    ):
        # A peer need not be waited for once it is well behind another.
        patience = np.fmin(_PATIENCE, 0.3 + 2 * fastest)
        found = np.array(wide_peers.times_of(peer, mutants, patience.__getitem__), float)
        times[name], fastest = np.fmin(times.get(name, found), found), np.fmin(fastest, found)
    return [_mean(times.get(name, ())) for name in ("Stim", "DDSIM", "Aer")], _mean(fastest)


def _mean(times):
    finished = [each for each in times if each > 0]
    return mean(finished) if finished else None


def main(names):
    columns = "Circuit", "Mutants", "Engine", "Ours, ms", "Stim", "DDSIM", "Aer", "Speed-up"
    print_heading(*columns)
    ratios = []
    for name in names:
        circuit = circuit_of(name)
        (means, fastest), (own, engine) = (
            theirs(circuit),
            time_for_each_mutant(circuit, _MOST_SITES),
        )
        ratios += [fastest / own] if fastest else []
        times = (f"{each * 1e3:.3g}" if each else "" for each in (own, *means))
        label, ratio = Path(name).stem.replace(":", "_"), f"{fastest / own:,.1f}" if fastest else ""
        print_row(label, f"{len(all_edits(circuit)):,}", engine, *times, ratio)
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    main(sys.argv[1:] or CIRCUITS)
