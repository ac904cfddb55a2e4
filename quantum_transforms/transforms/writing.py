"""The sinks of the pipeline."""

import os
from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from quantum_transforms.mutation.export import Export
from quantum_transforms.records.highlights import MOST_CHUNKS
from quantum_transforms.records.tally import Group, tally_record
from quantum_transforms.runner.avro_sink import encode_blocks, write_blocks
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.runner.placement import check_reachable
from quantum_transforms.settings import Settings
from quantum_transforms.stages.exporting import export_batch
from quantum_transforms.store import run_folder as files
from quantum_transforms.transforms.results import SumTallies, survival_of


class WriteResults(beam.PTransform):
    """Writes batches as the Avro files of a run.

    The job fails if the folder holds a finished run, or if a file that is not ours is in the way.

    Args:
        folder: On any Beam file system.

    Returns:
        For each kind of file, the names of those that were written.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> import pathlib, tempfile
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     _ = batches | qt.WriteResults(folder)
        >>> len(list(folder.glob("verdicts-controls-*.avro")))
        1
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        super().__init__()
        self.folder = os.fspath(folder)

    def expand(self, batches: Any) -> Any:
        check_reachable(batches.pipeline, "WriteResults", self.folder)
        blocks = batches | ResultBlocks()
        return {name: write_blocks(each, self.folder, name) for name, each in blocks.items()}


class ResultBlocks(beam.PTransform):
    """`Batch` in; out come the blocks of each kind of Avro file that every run has."""

    def expand(self, batches: Any) -> Any:
        # The files hold the whole of a run, whatever windows it had.
        if not batches.windowing.is_default():
            batches = batches | beam.WindowInto(beam.window.GlobalWindows())
        tallies = batches | SumTallies()
        blocks = {
            name: batches | f"Take {name}" >> beam.FlatMap(_block_of, field)
            for name, field in files.BATCH_FIELD_OF_FILES.items()
        }
        blocks[files.TALLY_FILES] = (
            tallies | beam.MapTuple(_tally_record) | "Encode tallies" >> encode_blocks("tally")
        )
        blocks[files.SURVIVAL_FILES] = (
            tallies
            | beam.FlatMapTuple(survival_of)
            | "Encode survival" >> encode_blocks("survival")
        )
        blocks[files.HIGHLIGHT_FILES] = (
            batches
            | "Offer highlights" >> beam.FlatMap(lambda batch: batch.highlights)
            | beam.combiners.Top.Smallest(MOST_CHUNKS)
            | "Take highlights" >> beam.FlatMap(lambda kept: [each.block for each in kept])
        )
        return blocks


def _block_of(batch: Any, field: str) -> Iterator[bytes]:
    if block := getattr(batch, field):
        yield block


def _tally_record(key: str, tally: Any) -> dict[str, Any]:
    return tally_record(Group.from_key(key), tally)


class ExportMutants(beam.PTransform):
    """Writes each gate mutant of the batches as `<case id>.qasm`, in OpenQASM 2.

    The job fails if a file is in the way that is no earlier export of the same program.

    Args:
        export: The folder, on any Beam file system.
        settings: The options of the run.

    Returns:
        The batches again, with a note on each program that OpenQASM 2 cannot express.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> import pathlib, tempfile
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> _ = (folder / "p.qasm").write_text("qubit q; U(pi, 0, 0) q;")
        >>> settings = qt.Settings(branches="cirq", operators="gate.remove")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(programs=folder) | qt.RunMutationTest(settings)
        ...     _ = batches | qt.ExportMutants(folder / "mutants", settings)
        >>> [path.name for path in (folder / "mutants").iterdir()]
        ['case-000__remove_0_u.qasm']
    """

    def __init__(self, export: Export | str | os.PathLike[str], settings: Settings) -> None:
        super().__init__()
        self.export = (
            export if isinstance(export, Export) else Export(BeamStorage(), os.fspath(export))
        )
        self.settings = settings

    def expand(self, batches: Any) -> Any:
        export = self.export
        check_reachable(batches.pipeline, "ExportMutants", export.folder)
        return batches | "Export" >> beam.Map(lambda batch: export_batch(batch, export))


class ExportErrorBlocks(beam.PTransform):
    """`Batch` in; out come the blocks of `export_errors-*.avro`, for the summary."""

    def expand(self, batches: Any) -> Any:
        errors = batches | beam.FlatMap(
            lambda batch: [each._asdict() for each in batch.export_errors]
        )
        return {files.EXPORT_ERROR_FILES: errors | "Encode" >> encode_blocks("export_error")}
