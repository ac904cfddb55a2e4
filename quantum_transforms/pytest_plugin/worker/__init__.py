"""The process that runs the tests on mutants. It is a pytest session of its own."""

PLUGIN_NAME = "quantum-transforms-worker"
