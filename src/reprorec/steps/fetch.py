"""Download what is missing. A set that cannot be had is an outcome, not an error."""

import sys
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from reprorec.data.catalogue import SOURCES
from reprorec.data.download import fetch
from reprorec.errors import ReprorecError
from reprorec.steps.job import Job


def run(job: Job) -> dict[str, Any]:
    reasons = {}
    for folder, name in {SOURCES[name].folder: name for name in job.arguments["datasets"]}.items():
        try:
            with redirect_stderr(sys.stdout):  # Progress goes to the terminal, not to the log.
                fetch(name, Path(job.arguments["into"]))
        except ReprorecError as error:
            reasons[folder] = str(error)
    return {"reasons": reasons}
