"""Splits, per-user measurements and top lists as CSV, with the data's own ids."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reprorec.data.ratings import Ratings
from reprorec.data.spreadsheet import write_csv
from reprorec.evaluation.protocols import GivenN
from reprorec.evaluation.results import Fit, read_fits
from reprorec.steps.job import Job
from reprorec.steps.split import read_split

Tables = Iterator[tuple[str, pd.DataFrame]]


def _splits(ratings: Ratings, path: str, repeats: int) -> Tables:
    for repeat in range(repeats):
        protocol, split = read_split(path, repeat)
        if not isinstance(protocol, GivenN):
            for side, part in zip(("train", "test"), protocol.parts(ratings, split), strict=True):
                yield f"holdout/repeat-{repeat}/{side}", part.to_frame()
            continue
        for size in protocol.train_users or ():
            folder = f"given-n/repeat-{repeat}/users-{size}"
            yield f"{folder}/train", protocol.training(ratings, split, size).to_frame()
            for given in protocol.given:
                shown, hidden = protocol.testing(ratings, split, size, given)
                yield f"{folder}/given-{given}", shown.to_frame()
                yield f"{folder}/hidden-{given}", hidden.to_frame()


def _frame(fit: Fit, ratings: Ratings, **columns: Any) -> pd.DataFrame:
    keys = {key: fit.record.get(key) for key in ("topics", "repeat", "train_users", "given")}
    keys = {key: value for key, value in keys.items() if value is not None}
    return pd.DataFrame(keys | {"user": ratings.user_ids[fit.arrays["users"]]} | columns)


def _per_user(fit: Fit, ratings: Ratings) -> pd.DataFrame:
    columns = {"visible_ratings": fit.arrays["visible"]}
    parts = zip(fit.record["per_user"], fit.arrays["totals"], fit.arrays["weights"], strict=True)
    for (metric, candidates), total, weight in parts:
        value = total / np.where(weight > 0, weight, np.nan)
        name = f"{metric}_{candidates}" if candidates else metric
        columns[name] = np.sqrt(value) if metric == "rmse" else value
    return _frame(fit, ratings, **columns)


def _top_lists(fit: Fit, ratings: Ratings) -> pd.DataFrame:
    lists = fit.arrays["lists"]
    rows, places = np.nonzero(lists >= 0)
    frame = _frame(fit, ratings).iloc[rows]
    return frame.assign(rank=places + 1, item=ratings.item_ids[lists[rows, places]])


def _results(ratings: Ratings, name: str, paths: list[str]) -> Tables:
    fits = [fit for path in paths for fit in read_fits(Path(path))]
    if fits:
        yield f"users/{name}", pd.concat([_per_user(fit, ratings) for fit in fits])
    if ranked := [fit for fit in fits if "lists" in fit.arrays]:
        yield f"lists/{name}", pd.concat([_top_lists(fit, ratings) for fit in ranked])


def run(job: Job) -> dict[str, Any]:
    files = []
    for folder, dataset in job.arguments["datasets"].items():
        ratings = Ratings.load(Path(dataset["ratings"]))
        tables = [_splits(ratings, *split) for split in dataset.get("splits", {}).items()]
        tables += [_results(ratings, *model) for model in dataset.get("results", {}).items()]
        for name, frame in (table for group in tables for table in group):
            files.append(f"exports/{folder}/{name}.csv")
            write_csv(frame, Path(files[-1]))
    return {"files": files, "closing": [f"{len(files)} files are in {Path('exports').resolve()}"]}
