"""`report.html`: one file that works offline."""

import base64
import hashlib
from functools import cache
from importlib import resources
from typing import Any

import jinja2

from quantum_transforms.branches.compilers.protocol import Ending
from quantum_transforms.circuit.gates import GATES
from quantum_transforms.records.finding import Finding
from quantum_transforms.records.summary import Summary, headline_score, is_trustworthy
from quantum_transforms.report import charts, wording
from quantum_transforms.report.explorer import Explorer
from quantum_transforms.report.stored import StoredRun

_MOST_CARDS, _MOST_DIFFERENTIAL_CARDS, _MOST_FINDINGS, _MOST_SUITES = 120, 30, 300, 20


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals |= {"wording": wording, "charts": charts}
    environment.filters |= {
        "percent": wording.percent,
        "number": lambda count: "unknown" if count is None else f"{count:,}",
        "clip": wording.clipped,
    }
    return environment


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("templates", name).read_text(encoding="utf-8")


def _page(
    template: str, run: StoredRun, script: str, most_cards: int, left_out: list[str], **context: Any
) -> str:
    if len(run.controls) > most_cards:
        left_out.append(
            f"{most_cards} of the {len(run.controls):,} controls have cards, failures first."
        )
    return (
        _environment()
        .get_template(template)
        .render(
            summary=run.summary,
            cards=list(map(charts.card, run.controls[:most_cards])),
            left_out=left_out,
            style=_asset("report.css"),
            script=script,
            # The page may run this script and no other, whatever a label holds.
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **context,
        )
    )


def render_mutation_report(run: StoredRun) -> str:
    explorer = Explorer(run)
    suites = [suite for suite in run.summary.get("suites", ()) if len(suite["tests"]) > 1]
    left_out = list(explorer.left_out)
    if len(suites) > _MOST_SUITES:
        left_out.append(
            f"{_MOST_SUITES} of the {len(suites):,} suites are shown; summary.json has them all."
        )
    if not run.is_small:
        left_out.append(wording.ONLY_ON_REQUEST)
    context = {
        "data": explorer.data,
        "trusted": is_trustworthy(run.summary),
        "score": headline_score(run.summary),
        "suites": suites[:_MOST_SUITES],
    }
    return _page(
        "mutation.html",
        run,
        _asset("drawing.js") + _asset("explorer.js"),
        _MOST_CARDS,
        left_out,
        **context,
    )


def render_differential_report(run: StoredRun) -> str:
    findings = run.findings
    left_out = []
    if len(findings) > _MOST_FINDINGS:
        left_out.append(f"{_MOST_FINDINGS} of the {len(findings):,} findings are shown.")
    tested = run.summary["by_feature"]
    routes = sorted({route for routes in tested.values() for route in routes})
    blamed: dict[tuple[str, str], Finding] = {}
    for finding in findings[:_MOST_FINDINGS]:
        route = f"{finding['branch']}/{finding['route']}"
        for feature in finding["features"] if route in routes else ():
            blamed.setdefault((feature, route), finding)
    context = {
        "findings": findings[:_MOST_FINDINGS],
        "blamed": blamed,
        "features": sorted(
            {*tested, *(feature for feature, _ in blamed)},
            key=lambda name: (name not in GATES, name),
        ),
        "routes": routes,
        "endings": [each.value for each in Ending],
    }
    return _page("differential.html", run, "", _MOST_DIFFERENTIAL_CARDS, left_out, **context)


def render_table(summary: Summary) -> str:
    """For a notebook."""
    return _environment().get_template("notebook.html").render(summary=summary)
