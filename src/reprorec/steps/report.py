"""Write the report: the page, the measurements, and each figure and table."""

from typing import Any

from reprorec.data.spreadsheet import write_csv
from reprorec.errors import ReprorecError
from reprorec.report import catalogue, page, provenance
from reprorec.report.build import REPORTS, make
from reprorec.report.manifest import Manifest
from reprorec.report.measurements import results
from reprorec.report.reference import summary
from reprorec.report.run import Run
from reprorec.steps.job import Job
from reprorec.storage import write_text


def _one_exhibit(finished: Run, name: str) -> dict[str, Any]:
    catalogue.needs(name, list(finished.data))
    exhibit = make(finished, name, *catalogue.exhibits(list(finished.data))[name])
    troubles = [provenance.missing(data) for data in finished.data.values() if data.source.missing]
    troubles += provenance.failures(finished)
    if not exhibit:
        reasons = [*troubles, *finished.manifest.left_out] or ["No model of this run is in it."]
        raise ReprorecError(f"{name} has nothing to show. {reasons[0]}")
    written = [f"Wrote {path.resolve()}" for path in exhibit.files]
    return {"files": list(map(str, exhibit.files)), "closing": troubles + written}


def run(job: Job) -> dict[str, Any]:
    finished = Run(Manifest.parse(job.arguments["manifest"]))
    if name := job.arguments.get("exhibit"):
        return _one_exhibit(finished, name)
    files = [REPORTS / "results.csv", REPORTS / "summary.csv"]
    write_csv(results(finished), files[0])
    write_csv(summary(finished), files[1])
    exhibits = {
        name: exhibit
        for name, (stem, dataset) in catalogue.exhibits(list(finished.data)).items()
        if (exhibit := make(finished, name, stem, dataset))
    }
    write_text(page.PAGE, page.render(finished, exhibits))
    files += [page.PAGE, *(path for exhibit in exhibits.values() for path in exhibit.files)]
    return {"files": list(map(str, files)), "closing": page.closing(finished)}
