"""The versions of installed code."""

import json

from quantum_transforms.branches.installed import installed_versions


def test_an_edit_to_an_editable_package_changes_its_version(write, tmp_path, monkeypatch):
    origin = {"url": (tmp_path / "checkout").as_uri(), "dir_info": {"editable": True}}
    write("site/mine-1.0.dist-info/METADATA", "Name: mine\nVersion: 1.0\n")
    write("site/mine-1.0.dist-info/direct_url.json", json.dumps(origin))
    write("checkout/mine/__init__.py", "sign = 1")
    monkeypatch.syspath_prepend(tmp_path / "site")
    before = installed_versions("mine")
    write("checkout/reports/run/repros/script.py", "")
    assert installed_versions("mine") == before
    write("checkout/mine/__init__.py", "sign = -1")
    assert installed_versions("mine") != before
