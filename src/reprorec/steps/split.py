"""Draw every repeat's split of one data set under one protocol, for all models to share."""

from pathlib import Path
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.evaluation.protocols import GivenN, Holdout, Split
from reprorec.steps.job import Job
from reprorec.storage import read_arrays, write_arrays

PROTOCOLS: dict[str, type[GivenN | Holdout]] = {"given_n": GivenN, "holdout": Holdout}
MUCH_COLD = 0.1
"""A larger share of cold test ratings is said on the report's first screen."""


def read_split(path: Path | str, repeat: int) -> tuple[Any, Split]:
    """The protocol as it was fitted to the data, and one repeat's split."""
    header, split = read_arrays(Path(path), "split", f"{repeat}/")
    return PROTOCOLS[header["protocol"]].parse(header["settings"]), split


def _counts(ratings: Ratings) -> dict[str, int]:
    return {
        "users": int(np.count_nonzero(ratings.user_counts)),
        "items": int(np.count_nonzero(ratings.item_counts)),
        "ratings": len(ratings),
    }


def _notes(
    protocol: Holdout, ratings: Ratings, splits: list[Split], train: Ratings, test: Ratings
) -> list[str]:
    notes = [] if protocol.split == "random" else [f"The hold-out split is `{protocol.split}`."]
    unrated = train.n_items - train.user_counts[test.user_counts > 0]
    if short := np.count_nonzero(unrated < protocol.candidates[-1]):
        notes.append(
            f"{short:,} of {len(unrated):,} test users have fewer than "
            f"{protocol.candidates[-1]:,} unrated items; their candidates are all of those."
        )
    is_top = ratings.level_index == len(ratings.levels) - 1
    if lacking := sum(not is_top[split["test"]].any() for split in splits):
        notes.append(
            f"US-recall and US-precision are left out of {lacking} of {len(splits)} repeats: "
            "no test rating is at the top level."
        )
    return notes


def _cold_warnings(protocol: Holdout, train: Ratings, test: Ratings) -> list[str]:
    cold = train.is_cold(test.users, test.items)
    if cold.all():
        user, item = test.user_ids[test.users[0]], test.item_ids[test.items[0]]
        raise ReprorecError(
            f"split `{protocol.split}` leaves no test rating whose user and item are both in "
            f"training, such as user {user!r} and item {item!r}. Check that ids are written alike "
            "(1 is not 1.0), or choose another split"
        )
    warning = (
        f"{cold.mean():.0%} of the test ratings have a user or an item that training lacks. "
        "They say little about any model."
    )
    return [warning] if cold.mean() > MUCH_COLD else []


def run(job: Job) -> dict[str, Any]:
    asked, source = job.arguments, Path(job.inputs[0])
    ratings = Ratings.load(source)
    protocol: GivenN | Holdout | None = PROTOCOLS[asked["protocol"]].parse(asked["settings"])
    left_out, splits, parts = list[str](), list[Split](), {}
    if isinstance(protocol, GivenN):
        protocol, left_out = protocol.fitted_to(ratings)
    if isinstance(protocol, Holdout) and protocol.split == "files":
        splits = [read_arrays(source.with_suffix(".test.npz"), "mask")[1]]
    elif protocol:
        draws = range(protocol.n_repeats)
        splits = [protocol.draw(ratings, asked["seed"], asked["dataset"], n) for n in draws]

    notes, warnings = list[str](), list[str]()
    if isinstance(protocol, GivenN):
        parts = {"all": _counts(ratings.select(splits[0]["rows"]))}
    elif protocol:
        train, test = protocol.parts(ratings, splits[0])
        parts = {"train": _counts(train), "test": _counts(test)}
        notes = _notes(protocol, ratings, splits, train, test)
        warnings = _cold_warnings(protocol, train, test)
    settings = protocol and protocol.model_dump(mode="json")
    arrays = {f"{n}/{name}": a for n, split in enumerate(splits) for name, a in split.items()}
    write_arrays(job.arrays, "split", {"protocol": asked["protocol"], "settings": settings}, arrays)
    return {
        "settings": settings,
        "repeats": len(splits),
        "first_repeat": parts,
        "left_out": left_out,
        "notes": notes,
        "warnings": warnings,
    }
