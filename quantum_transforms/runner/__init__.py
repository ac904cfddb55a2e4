"""Beam, as this package runs on it: options, runners, file systems, and the launch of a run."""

import logging

# Beam warns, on import, of every optional Google library that is not installed.
_usual = logging.root.manager.disable
logging.disable(max(_usual, logging.WARNING))
try:
    import apache_beam  # noqa: F401
finally:
    logging.disable(_usual)
