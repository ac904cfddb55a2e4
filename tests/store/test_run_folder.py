"""A run's folder takes one run."""

import pytest

from quantum_transforms.errors import UsageError
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.settings import Settings
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.manifest import build_manifest
from quantum_transforms.store.run_folder import RunFolder


@pytest.fixture
def folder(tmp_path):
    return RunFolder(BeamStorage(), str(tmp_path / "run"))


def manifest(**options):
    return build_manifest("mutation", Settings(run_id="run", branches="cirq", **options), "")


def test_a_folder_is_claimed_for_one_set_of_options(folder):
    assert (folder.claim(manifest()), folder.claim(manifest())) == (False, True)
    with pytest.raises(UsageError, match="shots was 1024, is 9"):
        folder.claim(manifest(shots=9))


def test_a_users_own_run_json_does_not_make_a_run(folder):
    folder.write_json("run.json", {"mine": True})
    with pytest.raises(UsageError, match="is not the folder of a run"):
        folder.claim(manifest())


def test_a_damaged_checkpoint_is_work_still_to_do(tmp_path):
    checkpoints = Checkpoints(BeamStorage(), str(tmp_path), (str(tmp_path),), "salt")
    checkpoints.save("name", b"work")
    assert (checkpoints.load("name"), checkpoints.load("other")) == (b"work", None)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert checkpoints.load("name") is None
