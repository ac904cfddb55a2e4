"""Mutants of Python source: the faults that people make in code that builds circuits."""
