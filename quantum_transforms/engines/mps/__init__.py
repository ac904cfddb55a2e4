"""The engine for states with little entanglement: matrix product states."""
