"""The steps of each framework's routes. These modules import their framework and nothing of ours,
since their functions are copied into the scripts that show a fault."""
