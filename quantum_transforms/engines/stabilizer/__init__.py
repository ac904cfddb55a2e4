"""The engine for Clifford circuits, whose mutants need not be Clifford."""
