"""The terminal summary and the reports, from the written records alone."""
