"""What an oracle is. The engines make every check on every mutant, and an oracle reads them."""

from typing import ClassVar

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.cases.row import Row
from quantum_transforms.stats.comparisons import NO_SHOTS, Comparisons, shots_for


class Oracle:
    """Decides which mutants are killed. A run scores by one, and reports what each would kill."""

    measures: ClassVar[str]
    """Ends the sentence "it measures ..." of a summary."""
    killed: ClassVar[str]
    spared: ClassVar[str]
    """These two end a record's message. `{reference}` in them becomes "jury" or "control"."""
    checks: ClassVar[int] = 0
    """The flags of `stats/comparisons.py` that kill, unless `kills` is overridden."""
    needs_expected: ClassVar[bool] = False
    """Whether it goes by `test.expected`, and not by the other branches."""

    def kills(self, found: Comparisons) -> Array:
        """For each mutant of one row, whether it is killed. A distance may be NaN."""
        return found.flags & self.checks > 0

    def uses_shots(self, row: Row) -> bool:
        """Whether more shots could kill what survives on this row."""
        return False

    def shots_to_kill(self, found: Comparisons, usual: int) -> Array:
        """For each mutant, the shots with which a suggested row kills it, or `NO_SHOTS`."""
        return np.where(self.kills(found), usual, NO_SHOTS)


class ShotsOracle(Oracle):
    """An oracle that can test shots against a distribution, so that its kills are by chance."""

    _SURE = 0.995

    def uses_shots(self, row: Row) -> bool:
        return True

    def shots_to_kill(self, found: Comparisons, usual: int) -> Array:
        return shots_for(found.powers, self._SURE, usual)
