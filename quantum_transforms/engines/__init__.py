"""What finds out how mutants differ from their control. `protocol.py` says what an engine is."""
