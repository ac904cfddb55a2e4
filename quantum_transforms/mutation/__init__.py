"""Config and gate operators, and the seeded choice among their mutants."""
