import pytest

from quantum_transforms.branches.registry import DEFAULT_BRANCHES, load_branch


@pytest.fixture(params=DEFAULT_BRANCHES)
def framework(request):
    return load_branch(request.param)
