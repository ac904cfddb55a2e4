"""The hunt for faults in frameworks: routes against the reference, shrinking, and findings."""
