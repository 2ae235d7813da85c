"""Fit and measure one model on one data set, for some settings and repeats."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.evaluation import given_n, holdout
from reprorec.evaluation.findings import findings
from reprorec.evaluation.learning import is_being_learnt
from reprorec.evaluation.measurement import Measurement
from reprorec.evaluation.protocols import GivenN
from reprorec.evaluation.race import race
from reprorec.evaluation.results import Fit, read_fits, write_fits
from reprorec.models.lookup import find_class
from reprorec.runtime import running
from reprorec.seeds import derive_seed
from reprorec.steps.job import Job
from reprorec.steps.split import read_split


def as_fit(measurement: Measurement, **record: Any) -> Fit:
    record |= measurement.setting
    record["rows"] = [
        [row["metric"], row.get("candidates"), row.get("k"), row["value"]]
        for row in measurement.rows
    ]
    record["per_user"] = list(measurement.per_user)
    arrays = {"users": measurement.users, "visible": measurement.visible}
    for side, name in enumerate(("totals", "weights")):
        arrays[name] = np.array([pair[side] for pair in measurement.per_user.values()], np.float32)
    if measurement.lists is not None:
        arrays["lists"] = measurement.lists.astype(np.min_scalar_type(-measurement.lists.max() - 1))
    return Fit(record, arrays)


def _fits(job: Job, ratings: Ratings, wanted: dict[str, Any], shared: Path | None) -> Iterator[Fit]:
    asked, repeat = job.arguments, wanted["repeat"]
    model = find_class(asked["paths"]["model"]).parse(wanted["settings"])
    protocol, split = read_split(job.inputs[1], repeat)
    seed, candidates_seed = (
        derive_seed(asked["seed"], asked["dataset"], repeat, purpose)
        for purpose in ("fit", "candidates")
    )
    record = {"topics": wanted["topics"], "repeat": repeat}
    if isinstance(protocol, GivenN):
        for measurement in given_n.run(model, ratings, protocol, split, seed):
            yield as_fit(measurement, **record)
    else:
        train, test = protocol.parts(ratings, split)
        if rivals := asked["paths"]["races"].get(str(shared)):
            models = {Path(file): find_class(kind).parse(values) for file, kind, values in rivals}
            race(models, train, seed)
        ranks = wanted["ranks"]
        fitted, measurement = holdout.run(
            model, train, test, protocol, seed, candidates_seed, ranks, shared
        )
        yield as_fit(measurement, **record, **findings(fitted, train) if repeat == 0 else {})


def run(job: Job) -> dict[str, Any]:
    ratings, fits = Ratings.load(Path(job.inputs[0])), job.arguments["fits"]
    shared = [Path(file) if file else None for file in job.arguments["paths"]["shared"]]
    saved = [job.scratch / f"fit-{number}.npz" for number in range(len(fits))]
    while left := [number for number, path in enumerate(saved) if not path.exists()]:
        # Two jobs that need the same fits divide them, rather than wait for each other.
        number = min(left, key=lambda number: is_being_learnt(shared[number]))
        with running(checkpoints=job.scratch / str(number)):
            try:
                write_fits(saved[number], _fits(job, ratings, fits[number], shared[number]))
            except ReprorecError as error:
                where = f"repeat {fits[number]['repeat']}, settings {fits[number]['settings']}"
                raise ReprorecError(f"{error} ({where})") from None
    done = [fit for path in saved for fit in read_fits(path)]
    write_fits(job.arrays, done)
    return {"notes": [] if done else [f"{job.label} is left out: it predicts no ratings."]}
