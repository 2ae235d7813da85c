"""The results of a job on disk: an `.npz` with a record and per-user arrays for each fit.

A record has
- `topics` and `repeat`, and under given-N `train_users` and `given`;
- `rows`: [metric, candidates, k, value];
- `per_user`: the [metric, candidates] of each row of its `totals` and `weights`;
- on the first repeat, perhaps `trace` as [step, objective] and BUCM's `communities`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from reprorec.storage import read_arrays, write_arrays


@dataclass(frozen=True)
class Fit:
    """`arrays` has `users`, `visible`, `totals`, `weights` and perhaps `lists`."""

    record: dict[str, Any]
    arrays: dict[str, np.ndarray]


def write_fits(path: Path, fits: Iterable[Fit]) -> None:
    fits = list(fits)
    arrays = {f"{n}/{name}": a for n, fit in enumerate(fits) for name, a in fit.arrays.items()}
    write_arrays(path, "results", [fit.record for fit in fits], arrays)


def read_fits(path: Path) -> list[Fit]:
    records, arrays = read_arrays(path, "results")
    fits = [Fit(record, {}) for record in records]
    for name, array in arrays.items():
        number, _, member = name.partition("/")
        fits[int(number)].arrays[member] = array
    return fits
