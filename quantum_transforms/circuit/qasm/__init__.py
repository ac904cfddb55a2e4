"""OpenQASM in and out. `reader.py` is the way in, and docs/openqasm.md says what it supports."""
