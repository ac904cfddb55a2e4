"""The lines that have changed since a git ref, committed or not."""

import re
import subprocess
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from quantum_transforms.errors import UsageError

_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_ALL = range(2**63)


class Revision(NamedTuple):
    name: str
    commit: str
    folder: Path

    @classmethod
    def named(cls, name: str, folder: Path) -> "Revision":
        advice = f"Expected a branch, tag or commit of the repository in {folder}; fetch it first."
        wanted = ("--verify", "--end-of-options", f"{name}^{{commit}}")
        return cls(
            name, _git(folder, f"got {name!r}", advice, "rev-parse", *wanted).strip(), folder
        )

    def changed_lines(self, path: Path) -> Container[int]:
        """All of a file that git does not track."""

        def git(*arguments: str) -> str:
            advice = "Give --mutate-source only files of this repository."
            return _git(self.folder, str(path), advice, *arguments, "--", str(path))

        if not git("ls-files"):
            return _ALL
        plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--text", "--inter-hunk-context=0")
        hunks = _HUNK.findall(git("diff", "--unified=0", *plain, self.commit))
        return {int(first) + i for first, count in hunks for i in range(int(count or 1))}


def _git(folder: Path, subject: str, advice: str, *arguments: str) -> str:
    command = ["git", "--literal-pathspecs", *arguments]
    try:
        ran = subprocess.run(
            command, cwd=folder, capture_output=True, errors="replace", check=False
        )
    except OSError as error:
        raise UsageError(f"--mutate-diff needs git, which did not start: {error}") from None
    if ran.returncode:
        said = ran.stderr.strip().partition("\n")[0]
        raise UsageError(f"--mutate-diff: {subject}, and git says {said!r}. {advice}")
    return ran.stdout
