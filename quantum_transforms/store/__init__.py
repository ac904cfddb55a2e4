"""The folder of a run: its identity, its checkpoints, its summary, and whether it is whole."""
