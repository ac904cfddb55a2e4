"""A real Flink cluster on one machine, and what is tried on it. It is no part of the package."""
