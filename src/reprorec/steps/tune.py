"""Search one model's settings for one task on one data set."""

from pathlib import Path
from typing import Any

from reprorec.data.ratings import Ratings
from reprorec.evaluation import tuning
from reprorec.models.base import Size
from reprorec.models.lookup import find_class
from reprorec.seeds import derive_seed
from reprorec.steps.job import Job
from reprorec.steps.split import read_split


def run(job: Job) -> dict[str, Any]:
    asked, ratings = job.arguments, Ratings.load(Path(job.inputs[0]))
    model, task = find_class(asked["paths"]["model"]).parse(asked["settings"]), asked["task"]
    protocol, split = read_split(job.inputs[1], 0)
    seed = derive_seed(asked["seed"], asked["dataset"], 0, "tuning")
    if task == "given_n":
        validate = tuning.given_n_validator(ratings, protocol, split, seed)
    else:
        validate = tuning.holdout_validator(ratings, protocol, split, task, seed)
    trials = tuning.search(model, validate, task, Size.of(ratings), asked["trials"], seed)
    where = {key: asked[key] for key in ("dataset", "task", "model")}
    return where | {"metric": tuning.METRICS[task], "trials": trials}
