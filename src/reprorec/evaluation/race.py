"""Fits whose times are compared. They take turns step by step, and so meet the same load."""

from collections.abc import Mapping
from contextlib import ExitStack
from contextvars import copy_context
from pathlib import Path

from filelock import FileLock
from greenlet import getcurrent, greenlet

from reprorec.data.ratings import Ratings
from reprorec.evaluation.measurement import stopwatch
from reprorec.models.base import Model
from reprorec.models.saving import write_object
from reprorec.runtime import running


def race(models: Mapping[Path, Model], train: Ratings, seed: int) -> None:
    """Write each model's shared file, as `learning.learn` reads it, unless it is there."""
    referee = getcurrent()
    with ExitStack() as held:
        for path in sorted(models):
            held.enter_context(FileLock(path.with_suffix(".lock")))
        # A checkpoint would count the others' turns as the fit's own time.
        held.enter_context(running(progress=lambda *_: referee.switch(), checkpoints=None))
        fits = {path: greenlet(model.learn) for path, model in models.items() if not path.exists()}
        seconds = dict.fromkeys(fits, 0.0)
        for fit in fits.values():
            fit.gr_context = copy_context()
        while left := [path for path, fit in fits.items() if not fit.dead]:
            for path in left:
                with stopwatch() as turn:
                    fitted = fits[path].switch(train, seed)
                seconds[path] += turn()
                if fits[path].dead:
                    write_object(path, (fitted, seconds[path]))
