"""Writes gate mutants as OpenQASM 2 files."""

import re
from typing import NamedTuple

from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.qasm_writer import write_qasm
from quantum_transforms.mutation.gate_operators import GateMutants
from quantum_transforms.settings import Settings
from quantum_transforms.storage import Storage
from quantum_transforms.work.batches import Batch
from quantum_transforms.work.packed import mutants_of

_UNSAFE = re.compile(r'^\.|[\x00-\x1f/\\:*?"<>|%]')


class Export(NamedTuple):
    storage: Storage
    folder: str

    def write_batch(self, batch: Batch, settings: Settings) -> None:
        if batch.program is None:
            return
        mutants = mutants_of(batch.program, settings.seed)
        for record in batch.records():
            (edit,) = mutants.with_keys([record["mut"]["key"]])
            self.write(record["test"]["case_id"], mutants, edit)

    def write(self, case_id: str, mutants: GateMutants, edit: Edit) -> None:
        text = write_qasm(edit.apply(mutants.circuit))
        self.storage.write(
            self.storage.join(self.folder, f"{file_name(case_id)}.qasm"), text.encode()
        )


def file_name(label: str) -> str:
    """The label, with what could leave the folder or upset a file system percent-encoded."""
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", label)
