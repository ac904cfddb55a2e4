"""Writes every report of a run into its folder."""

from typing import Any

from quantum_transforms.report.html import render_report
from quantum_transforms.store.run_folder import REPORT, RunFolder


def write_reports(folder: RunFolder, summary: dict[str, Any]) -> None:
    if "differential" not in summary:
        folder.write_text(REPORT, render_report(folder, summary))
