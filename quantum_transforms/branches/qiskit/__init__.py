"""Qiskit, simulated by Aer."""
