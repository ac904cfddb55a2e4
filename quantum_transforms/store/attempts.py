"""One attempt at a run. It has a folder of its own, so that it never mixes with another.

Workers only add files under new names, and list those that count. The launcher alone renames.
"""

import contextlib
import json
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from quantum_transforms.records import avro
from quantum_transforms.seeds import digest
from quantum_transforms.storage import Storage, is_partial
from quantum_transforms.store import run_folder as files
from quantum_transforms.store.locks import CheckHeld
from quantum_transforms.store.run_folder import RunFolder

ATTEMPTS, PARTS, LIST_OF_PARTS, SCRATCH = "attempts", "parts", "parts.json", "scratch"


_REQUESTS_AT_ONCE = 8
_JOB, _WORKERS = "job.txt", "workers"
_REPRO = re.compile(r"-[0-9a-f]{8}\.(py|qasm)$")


class Attempt(RunFolder):
    """A finished run stays whole until its next attempt is finished too."""

    def __init__(self, run: RunFolder) -> None:
        super().__init__(run.storage, run.file(f"{ATTEMPTS}/{secrets.token_hex(8)}"))
        self.run = run

    def start(self) -> list[str]:
        """Clears away earlier attempts, but for those whose jobs may be running. Names these."""
        jobs = []
        for earlier in self._all():
            if earlier.has(_JOB):
                jobs.append(self.storage.read(earlier.file(_JOB)).decode())
            else:
                _remove(earlier)
        self.write_json(files.MANIFEST, self.run.manifest())
        return jobs

    def staged_cases(self) -> Iterator[Any]:
        return self.run.staged_cases()

    def note_job(self, name: str | None) -> None:
        """For the next attempt, in case this process is killed. None says that the job is over."""
        if name:
            self.write_text(_JOB, name)
            return
        with contextlib.suppress(OSError):
            self.storage.delete([self.file(_JOB)])

    def name_shards(self, kinds: Iterable[str]) -> None:
        """A part that is not listed comes from work that the runner lost, and did again."""
        parts = defaultdict(list)
        for kind, name in sorted(self.read_json(LIST_OF_PARTS)):
            parts[kind].append(self.file(f"{PARTS}/{name}"))
        moves = []
        for kind in kinds:
            count = len(parts[kind])
            moves += [(path, self.shard(kind, i, count)) for i, path in enumerate(parts[kind])]
            if not count:
                self.storage.write(self.shard(kind), avro.header(files.SCHEMA_OF_FILES[kind]))
        _for_each(moves, lambda move: self.storage.move(*move))

    def workers(self) -> list[dict[str, Any]]:
        """What `note_worker` was told, with the hosts that are alike in one entry."""
        hosts = defaultdict(list)
        for path in self.storage.walk(self.file(f"{SCRATCH}/{_WORKERS}")):
            if not is_partial(path):
                host, facts = json.loads(self.storage.read(path))
                hosts[json.dumps(facts)].append(host)
        return [{"hosts": sorted(names), **json.loads(facts)} for facts, names in hosts.items()]

    def publish(self, check_held: CheckHeld) -> None:
        """Puts its results in the place of any earlier ones. The summary moves last."""
        names = (path[len(self.path) + 1 :] for path in self.storage.walk(self.path))
        results = [
            name
            for name in names
            if not (is_partial(name) or re.match(rf"({PARTS}|{SCRATCH})[/\\]", name))
            and name not in (LIST_OF_PARTS, _JOB, files.SUMMARY)
        ]

        def move(name: str) -> None:
            check_held()
            self.storage.move(self.file(name), self.run.file(name))

        check_held()
        self._remove_earlier_results()
        _for_each(results, move)
        move(files.SUMMARY)
        with contextlib.suppress(OSError):
            for attempt in self._all():
                _remove(attempt)
            self.storage.delete(list(filter(is_partial, self.storage.walk(self.run.path))))
            self.storage.remove_empty_folders(self.run.file(ATTEMPTS))

    def _all(self) -> list[RunFolder]:
        folder = self.run.file(ATTEMPTS)
        below = (path[len(folder) + 1 :] for path in self.storage.walk(folder))
        names = {found[1] for path in below if (found := re.match(r"([0-9a-f]{16})[/\\]", path))}
        return [RunFolder(self.storage, self.storage.join(folder, name)) for name in sorted(names)]

    def _remove_earlier_results(self) -> None:
        """The summary goes first, so that the folder never passes for a finished one."""
        run = self.run
        reports = (files.REPORT, files.JUNIT, files.MARKDOWN, files.CSV, files.ELEMENTS)
        names = (files.SUMMARY, files.SHARDS, *reports)
        self.storage.delete([run.file(name) for name in names if run.has(name)])
        self.storage.delete([path for kind in files.SCHEMA_OF_FILES for path in run.shards(kind)])
        self.storage.delete(list(filter(_REPRO.search, self.storage.walk(run.file(files.REPROS)))))


def note_worker(storage: Storage, scratch: str, host: str, facts: Mapping[str, Any]) -> None:
    entry = json.dumps([host, facts])
    storage.write(storage.join(scratch, _WORKERS, f"{digest(entry)}.json"), entry.encode())


def _for_each[Item](items: Iterable[Item], request: Callable[[Item], None]) -> None:
    """A large job has thousands of shards, and an object store answers many requests at once."""
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        list(threads.map(request, items))


def _remove(folder: RunFolder) -> None:
    folder.storage.delete(folder.storage.walk(folder.path))
    folder.storage.remove_empty_folders(folder.path)
