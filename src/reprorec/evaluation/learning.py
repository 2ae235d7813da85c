"""A timed fit, which jobs that would each make the same one can share through a file."""

from pathlib import Path
from typing import Any

from filelock import FileLock

from reprorec.data.ratings import Ratings
from reprorec.evaluation.measurement import stopwatch
from reprorec.models import inference
from reprorec.models.base import Model
from reprorec.models.saving import read_object, write_object


def is_being_learnt(shared: Path | None) -> bool:
    return shared is not None and shared.with_suffix(".lock").exists() and not shared.exists()


def learn(model: Model, train: Ratings, seed: int, shared: Path | None = None) -> tuple[Any, float]:
    """The fitted object, and the seconds that it took whichever job made it."""
    if shared is None:
        with stopwatch() as learning:
            fitted = inference.learn(model, train, seed)
        return fitted, learning()
    with FileLock(shared.with_suffix(".lock")):
        if not shared.exists():
            write_object(shared, learn(model, train, seed))
        fitted, seconds = read_object(shared, ())
    return model.reread(fitted), seconds
