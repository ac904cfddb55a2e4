"""Cirq."""
