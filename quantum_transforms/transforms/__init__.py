"""The public PTransforms, each a thin one over a function of `stages`. See docs/transforms.md."""

# That package imports Beam without its warnings, and so has to come first.
import quantum_transforms.runner  # noqa: F401
