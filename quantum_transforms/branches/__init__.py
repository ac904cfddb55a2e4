"""One adapter for each framework, behind one protocol. See docs/branches.md."""
