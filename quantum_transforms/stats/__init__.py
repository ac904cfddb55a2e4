"""Distributions, and the tests that compare them. Nothing here simulates a circuit."""
