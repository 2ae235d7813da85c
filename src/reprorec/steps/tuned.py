"""Collect the searches: the chosen settings as a config file, and every trial as CSV."""

import json
import shlex
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from reprorec.data.spreadsheet import write_csv
from reprorec.steps.job import Job
from reprorec.storage import read_json, write_text

CHOSEN, TRIALS = Path("reports/tuned.yaml"), Path("reports/tuning.csv")


def run(job: Job) -> dict[str, Any]:
    tuned: dict[str, Any] = {}
    rows = []
    for search in map(read_json, map(Path, job.inputs)):
        tasks = tuned.setdefault(search["dataset"], {})
        tasks.setdefault(search["task"], {})[search["model"]] = search["trials"][0]["settings"]
        where = {key: search[key] for key in ("dataset", "task", "model", "metric")}
        rows += [where | t | {"settings": json.dumps(t["settings"])} for t in search["trials"]]
    text = yaml.safe_dump({"tuned": tuned}, default_flow_style=None, sort_keys=False, width=96)
    write_text(CHOSEN, text)
    write_csv(pd.DataFrame(rows), TRIALS)
    option = f"--configfile {shlex.quote(str(CHOSEN.resolve()))}"
    closing = [f"Every trial is in {TRIALS.resolve()}. To use the best, run with {option}"]
    return {"files": [str(CHOSEN), str(TRIALS)], "closing": closing}
