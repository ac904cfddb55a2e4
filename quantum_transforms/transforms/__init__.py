"""The public PTransforms; the only package that imports Beam. See docs/transforms.md."""

import logging

# Beam warns, on import, of every optional Google library that is not installed.
_usual = logging.root.manager.disable
logging.disable(max(_usual, logging.WARNING))
try:
    import apache_beam  # noqa: F401
finally:
    logging.disable(_usual)
