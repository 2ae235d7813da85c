"""From a data set's files to `Ratings`."""

from pathlib import Path
from typing import Any

import numpy as np

from reprorec.data.catalogue import NetflixSample
from reprorec.data.own import OwnData
from reprorec.data.public import read_public
from reprorec.data.reader import read_own
from reprorec.data.synthetic import Synthetic
from reprorec.steps.job import Job
from reprorec.storage import write_arrays


def run(job: Job) -> dict[str, Any]:
    asked, test = job.arguments, None
    if "own" in asked:
        ratings, test = read_own(OwnData.parse(asked["own"] | asked["paths"]))
    elif "synthetic" in asked:
        ratings = Synthetic.parse(asked["synthetic"]).generate(asked["seed"])
    else:
        sample = NetflixSample.parse(asked.get("sample", {}))
        files = [Path(file) for file in asked["paths"]]
        ratings = read_public(asked["dataset"], files, asked.get("seed", 0), sample)
    ratings.save(job.arrays)
    if test is not None:
        write_arrays(job.arrays.with_suffix(".test.npz"), "mask", None, {"test": test})
    return {
        "users": ratings.n_users,
        "items": ratings.n_items,
        "ratings": len(ratings),
        "levels": ratings.levels.tolist(),
        "by_level": np.bincount(ratings.level_index, minlength=len(ratings.levels)).tolist(),
        "stand_in": ratings.about.stand_in,
        "notes": ratings.about.notes,
    }
