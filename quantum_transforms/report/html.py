"""`report.html`: one file that works offline."""

from typing import Any

import jinja2

from quantum_transforms.report import wording
from quantum_transforms.store.run_folder import CONTROL_FILES, RunFolder


def render_report(folder: RunFolder, summary: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    controls = sorted(folder.records(CONTROL_FILES), key=lambda record: record["test"]["case_id"])
    template = environment.get_template("mutation.html")
    return template.render(summary=summary, controls=controls, wording=wording)
