"""The point at which every data set is read and split, so that the fits can be planned."""

from typing import Any

from reprorec.steps.job import Job


def run(job: Job) -> dict[str, Any]:
    return {"surveyed": job.inputs}
