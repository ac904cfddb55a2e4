"""A damaged run is noticed."""

import shutil

import pytest

from pipelines import report
from quantum_transforms import RunResult, UsageError
from tests.support.runs import ROOT


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def cut_after_a_block(path):
    data = path.read_bytes()
    path.write_bytes(data[: data.index(data[-16:]) + 16])


DAMAGES = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-30]),
    "cut after a block": cut_after_a_block,
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("files", ["verdicts-mutants", "verdicts-controls", "suites"])
@pytest.mark.parametrize("stored", sorted((ROOT / "tests/stored").glob("*/mutation")), ids=str)
def test_a_damaged_run_is_refused_and_left_as_it_is(tmp_path, capsys, stored, files, damage):
    folder = shutil.copytree(stored, tmp_path / "run")
    DAMAGES[damage](next(folder.glob(f"{files}-*.avro")))
    before = contents(folder)
    assert (report.main([str(folder)]), contents(folder)) == (2, before)
    assert files in capsys.readouterr().err
    with pytest.raises(UsageError, match="is damaged"):
        RunResult(folder)
