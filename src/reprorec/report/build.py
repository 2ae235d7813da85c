"""Make each exhibit of the catalogue, and write its two files."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from reprorec.data.spreadsheet import write_csv
from reprorec.report import (
    ablations,
    agreement,
    barbieri,
    beyond,
    exports,
    jin,
    provenance,
    reference,
    verdicts,
    words,
)
from reprorec.report.catalogue import CURVES
from reprorec.report.drawing import Drawing, draw
from reprorec.report.exhibits import Chart, Table
from reprorec.report.run import Run
from reprorec.report.styles import styles
from reprorec.storage import atomic, write_text

REPORTS = Path("reports")
QUICK = "Smoke test with few sweeps: not a result."
_MAES = {"": "mae", "rounded-": "mae_rounded"}

BUILDERS: dict[str, Callable[..., Table | Chart]] = {
    **{
        f"tables/{prefix}jin-table-{number}": partial(jin.paper_table, number, metric)
        for number in jin.SUBJECTS
        for prefix, metric in _MAES.items()
    },
    **{f"tables/{p}given-n": partial(jin.every_model, metric) for p, metric in _MAES.items()},
    **{f"figures/{p}mae-by-given": partial(jin.mae_by_given, m) for p, m in _MAES.items()},
    "tables/barbieri-table-2": barbieri.table_2,
    **{f"figures/figure-2{letter}": partial(barbieri.figure_2, letter) for letter in CURVES},
    **{f"figures/figure-3{letter}": partial(barbieri.figure_3, letter) for letter in "ab"},
    "figures/figure-4": barbieri.figure_4,
    "tables/ranking": barbieri.ranking,
    "tables/communities": barbieri.communities,
    "figures/convergence": barbieri.convergence,
    **{f"figures/sweep-{task}": partial(barbieri.sweep, task) for task in ("rating", "ranking")},
    **{
        f"{stem}-{task.replace('_', '-')}": partial(builder, task)
        for task in words.TASKS
        for stem, builder in (
            ("tables/beyond", beyond.table),
            ("figures/activity", beyond.activity),
            ("figures/cost", beyond.cost),
        )
    },
    "tables/jin-table-3": provenance.given_n_data,
    "tables/barbieri-data": provenance.holdout_data,
    "tables/verdicts": verdicts.verdict_table,
    "tables/evidence": verdicts.evidence_table,
    "figures/measured-vs-published": agreement.scatter,
    "tables/agreement": agreement.agreement,
    "tables/published-values": agreement.every_value,
    "tables/differences": agreement.differences,
    "tables/departures": ablations.departures,
    "tables/parts": ablations.parts,
    "tables/cold-ratings": provenance.cold_ratings,
    "tables/reference": reference.table,
    "tables/stages": provenance.stages,
}


@dataclass(frozen=True)
class Exhibit:
    name: str
    content: Table | Chart
    files: tuple[Path, ...]
    drawing: Drawing | None = None


def make(run: Run, name: str, stem: str, dataset: str | None) -> Exhibit | None:
    """Write the exhibit's files, unless the run has nothing to show in it."""
    content = BUILDERS[stem](run) if dataset is None else BUILDERS[stem](run, run.data[dataset])
    if not content:
        return None
    # An exported file leaves the page behind, so it carries its own warnings.
    if isinstance(content, Table):
        tex, csv = REPORTS / f"{name}.tex", REPORTS / f"{name}.csv"
        table = replace(content, caption=f"{content.caption} {QUICK}") if run.is_quick else content
        write_text(tex, exports.latex(table, tex.stem))
        frame = exports.frame(content)
        if dataset is not None:
            frame.insert(0, "Data", run.data[dataset].title)
        write_csv(frame, csv)
        return Exhibit(name, content, (tex, csv))
    shown = [run.data[dataset]] if dataset else [pair.data for pair in agreement.pairs(run)]
    warnings = [*dict.fromkeys(data.title for data in shown if data.stand_in)]
    if all(line.published for line in content.lines):
        warnings.append("Published values only")
    warnings += ["Smoke test"] if run.is_quick else []
    own = {*run.manifest.config.get("own_models", ())}
    own |= {outcome.trial.model for outcome in run.outcomes if outcome.trial.own}
    drawing = draw(content, styles(own), " · ".join(warnings))
    files = {REPORTS / f"{name}.pdf": drawing.pdf, REPORTS / f"{name}.svg": drawing.svg}
    for path, data in files.items():
        with atomic(path) as scratch:
            scratch.write_bytes(data)
    return Exhibit(name, content, tuple(files), drawing)
