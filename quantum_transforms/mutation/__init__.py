"""The operators, the sources of mutants, the seeded choice among them, and their export."""
