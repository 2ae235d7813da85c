"""Measure a file of another program's predictions or scores, like any other model."""

from pathlib import Path
from typing import Any

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.evaluation import given_n, holdout
from reprorec.evaluation.external import SETTING, FromFile, read_rows, refuse_telling_scores
from reprorec.evaluation.protocols import GivenN
from reprorec.evaluation.results import write_fits
from reprorec.seeds import derive_seed
from reprorec.steps.fit import as_fit
from reprorec.steps.job import Job
from reprorec.steps.split import read_split


def run(job: Job) -> dict[str, Any]:
    asked, ratings = job.arguments, Ratings.load(Path(job.inputs[0]))
    path, fits = Path(asked["paths"]["predictions"]), []
    for setting, rows in read_rows(path, ratings).groupby(SETTING):
        repeat, train_users, given = map(int, setting)
        protocol, split = read_split(job.inputs[1], repeat)
        if isinstance(protocol, GivenN) != (train_users >= 0):
            continue
        model = FromFile(rows=rows)
        if not split:
            raise ReprorecError(f"{path}: the run has no repeat {repeat}; they count from 0")
        if isinstance(protocol, GivenN):
            if train_users not in (protocol.train_users or ()) or given not in protocol.given:
                raise ReprorecError(f"{path}: the run has no setting {train_users}/{given}")
            one = protocol.model_copy(update={"train_users": (train_users,), "given": (given,)})
            measurements = list(given_n.run(model, ratings, one, split, 0))
        else:
            seed = derive_seed(asked["seed"], asked["dataset"], repeat, "candidates")
            train, test = protocol.parts(ratings, split)
            fitted = model.learn(train, 0)
            refuse_telling_scores(rows, train, test)
            ranks = hasattr(fitted, "score")
            measurements = [holdout.measure(fitted, train, test, protocol, seed, ranks)]
        for measurement in measurements:
            measurement.rows = [row for row in measurement.rows if row["metric"] != "fit_seconds"]
            fits.append(as_fit(measurement, topics=None, repeat=repeat))
    write_fits(job.arrays, fits)
    return {"notes": [] if fits else [f"{job.label} is left out: its file has no such rows."]}
