"""`report.html`: one file that works offline."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

import jinja2

from quantum_transforms.errors import listing
from quantum_transforms.records.summary import Summary, headline_score
from quantum_transforms.report import findings, routes, scores, wording
from quantum_transforms.report.advice import next_steps
from quantum_transforms.report.controls import control_card, program_card
from quantum_transforms.report.explorer import Explorer
from quantum_transforms.report.stored import StoredRun
from quantum_transforms.report.trust import YES, differential_trust, mutation_trust

_MOST_CONTROLS, _MOST_PASSING_CONTROLS = 120, 48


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
    environment.globals |= {"wording": wording, "scores": scores, "YES": YES}
    environment.filters |= {
        "percent": wording.percent,
        "number": lambda count: "unknown" if count is None else f"{count:,}",
        "counted": wording.counted,
        "listing": listing,
        "clip": wording.clipped,
    }
    return environment


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("templates", name).read_text(encoding="utf-8")


def _page(template: str, run: StoredRun, scripts: Sequence[str], **context: Any) -> str:
    script = "".join(map(_asset, ["page.js", *scripts]))
    return (
        _environment()
        .get_template(template)
        .render(
            summary=run.summary,
            style=_asset("report.css"),
            script=script,
            # The page may run this script and no other, whatever a label holds.
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **context,
        )
    )


def render_mutation_report(run: StoredRun) -> str:
    explorer, trust = Explorer(run), mutation_trust(run.summary, run.controls)
    top = run.summary["mutation"]
    failing = top["controls"] - top["controls_passed"]
    num_cards = min(_MOST_CONTROLS, failing + _MOST_PASSING_CONTROLS)
    return _page(
        "mutation.html",
        run,
        ["program.js", "source_view.js", "circuit_view.js", "mutant_list.js", "explorer.js"],
        data=explorer.data,
        left_out=[*explorer.left_out, *([] if run.is_small else [wording.ONLY_ON_REQUEST])],
        trust=trust,
        steps=next_steps(run.summary, run.controls, trust.steps),
        score=headline_score(run.summary),
        cards=list(map(control_card, run.controls[:num_cards])),
        num_controls=len(run.controls),
    )


def render_differential_report(run: StoredRun) -> str:
    results, cards = routes.route_results(run.controls), findings.finding_cards(run.findings)
    programs = findings.shown_programs(run.controls, cards)
    return _page(
        "differential.html",
        run,
        ["findings.js"],
        trust=differential_trust(run.summary, run.controls, results),
        cards=cards,
        routes=results,
        trials={
            name: routes.trials_that_test(trials)
            for name, trials in run.summary.get("by_route", {}).items()
        },
        tables=routes.feature_tables(run.summary, results, [card.finding for card in cards]),
        programs=[(findings.program_key(each), program_card(each)) for each in programs],
        id_of={findings.program_key(each): each.test.case_id for each in reversed(programs)},
        findings_of=findings.findings_by_program(cards),
        findings_on=findings.findings_by_route(cards),
        cases=run.cases,
    )


def render_table(summary: Summary) -> str:
    """For a notebook."""
    return _environment().get_template("notebook.html").render(summary=summary)
