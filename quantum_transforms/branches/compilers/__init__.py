"""Tests of compilers and simulators, on programs in each framework's own terms.

All of it runs in other environments too, and so needs nothing but NumPy and the framework.
"""
