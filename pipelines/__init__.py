"""The commands: options in, graph out."""
