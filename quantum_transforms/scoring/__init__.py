"""What a worker process does with a case: prepares it, judges it, and scores its mutants."""
