"""The engine against Qulacs, qsim and Aer, for each mutant, on one core.

python -m benchmarks.engine [family:qubits ...]
"""

import sys
from statistics import geometric_mean

from benchmarks import peers
from benchmarks.circuits import all_edits, mqt_circuit, sample_of_mutants
from benchmarks.scoring import time_for_each_mutant
from benchmarks.timing import print_heading, print_row, seconds
from quantum_transforms.engines.selection import load_engines

CIRCUITS = """
    ghz:3 qft:5 wstate:6 qaoa:8 grover:7
    ghz:10 graphstate:10 qpeinexact:10 vqe_real_amp:10 randomcircuit:10
    dj:12 qnn:12 hhl:12 multiplier:12
    wstate:14 qaoa:14 qft:14 vqe_two_local:14
    graphstate:16 ae:16 vqe_su2:16 randomcircuit:16 cdkm_ripple_carry_adder:16
    dj:18 qpeinexact:18 qaoa:18 qnn:18
    ghz:20 graphstate:20 wstate:20 qftentangled:20 vqe_real_amp:20
""".split()


def theirs(circuit):
    """Each peer at its best setting, on an even sample of the mutants."""
    mutants = sample_of_mutants(circuit, max(8, min(100, 2**21 >> circuit.num_qubits)))
    settings = {
        "Qulacs": [peers.qulacs_loop(mutants, optimise) for optimise in (False, True)],
        "qsim": [peers.qsim_loop(mutants, fusion) for fusion in (2, 3, 4, 5)],
        "Aer": [peers.aer(mutants)],
    }
    return {
        name: min(seconds(run, budget=0.3) for run in runs) / len(mutants)
        for name, runs in settings.items()
    }


def main(names):
    load_engines()
    print_heading(
        "Circuit", "Gates", "Mutants", "Engine", "Ours, µs", "Qulacs", "qsim", "Aer", "Speed-up"
    )
    ratios = []
    for name in names:
        family, qubits = name.split(":")
        circuit = mqt_circuit(family, int(qubits))
        (own, engine), others = time_for_each_mutant(circuit), theirs(circuit)
        ratio = min(others.values()) / own
        ratios += [ratio] * (circuit.num_qubits >= 10)
        times = (f"{each * 1e6:,.0f}" for each in others.values())
        sizes = len(circuit.gates), f"{len(all_edits(circuit)):,}"
        print_row(f"{family}_{qubits}", *sizes, engine, f"{own * 1e6:,.1f}", *times, f"{ratio:.1f}")
    if ratios:
        mean = geometric_mean(ratios)
        print(f"\nFrom 10 qubits: geometric mean {mean:.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    main(sys.argv[1:] or CIRCUITS)
