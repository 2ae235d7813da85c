"""The report as one HTML file, and its summary for the terminal."""

from collections.abc import Mapping
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from reprorec.report import agreement, beyond, provenance, reference, verdicts, words
from reprorec.report.build import REPORTS, Exhibit
from reprorec.report.catalogue import name_of
from reprorec.report.exhibits import Chart
from reprorec.report.inline import inline
from reprorec.report.run import Data, Run

TEMPLATES = Path(__file__).with_name("templates")
PAGE = REPORTS / "report.html"
SMOKE_TEST = (
    "This is a smoke test (preset=quick), with few sweeps and repeats. It shows that everything "
    "runs. Its verdicts and numbers say nothing about the papers."
)


def _models(run: Run, exhibits: Mapping[str, Exhibit]) -> dict[str, str]:
    """The title of each model that the page shows."""
    titles = {outcome.trial.model: outcome.trial.title for outcome in run.outcomes}
    contents = [exhibit.content for exhibit in exhibits.values()]
    shown = {p.model for c in contents for p in (c.lines if isinstance(c, Chart) else c.rows)}
    found = {model: titles.get(model) or words.title_of(model) for model in shown if model}
    return dict(sorted(found.items(), key=lambda pair: pair[1].casefold()))


def render(run: Run, exhibits: Mapping[str, Exhibit]) -> str:
    def find(stem: str, data: Data | None = None) -> Exhibit | None:
        return exhibits.get(name_of(stem, data.name if data else None))

    def svg(exhibit: Exhibit) -> Markup:
        assert isinstance(exhibit.content, Chart) and exhibit.drawing
        prefix = f"f{list(exhibits).index(exhibit.name)}-"
        return Markup(inline(exhibit.content, exhibit.drawing, prefix))

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    modules = {"agreement": agreement, "provenance": provenance, "reference": reference}
    environment.globals |= modules | {"verdicts": verdicts, "words": words, "run": run}
    environment.globals |= {"standings": beyond.standings(run), "find": find, "svg": svg}
    environment.globals |= {"datasets": list(run.data.values()), "scopes": verdicts.verdicts(run)}
    return environment.get_template("page.html").render(
        models=_models(run, exhibits),
        smoke_test=SMOKE_TEST,
        config=yaml.safe_dump(
            run.manifest.config, default_flow_style=None, allow_unicode=True, width=96
        ),
        bibtex=(TEMPLATES / "references.bib").read_text("utf-8"),
    )


def closing(run: Run) -> list[str]:
    lines = [SMOKE_TEST] if run.is_quick else []
    for data, judged in verdicts.verdicts(run):
        stand_ins = [name for verdict in judged for name in verdicts.stand_ins(verdict)]
        note = f" (stand-in: {words.listing(stand_ins)})" if stand_ins and not data else ""
        lines.append(f"On {verdicts.scope_title(data)}{note}:")
        lines += [f"  {v.claim.number}. {v.status:<13}  {v.claim.statement}" for v in judged]
    lines += filter(None, (agreement.sentence(run), reference.sentence(run)))
    lines += [provenance.missing(data) for data in run.data.values() if data.source.missing]
    lines += [*provenance.warnings(run), *provenance.failures(run)]
    return [*lines, f"Report: {PAGE.resolve()}"]
