"""Finds faults in frameworks: routes against the reference, shrinking, and findings."""
