"""Seeds derived from content, so that no result depends on order, slicing or worker count."""

import hashlib


def digest(*parts: object) -> str:
    """A stable hash of values whose `repr` is stable."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def derive_seed(*parts: object) -> int:
    """A seed under 2**63. Near parts give unrelated seeds, which Aer needs."""
    return int(digest(*parts)[:16], 16) >> 1
