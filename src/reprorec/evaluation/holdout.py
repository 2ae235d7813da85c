"""Measuring a model under the hold-out protocol."""

from pathlib import Path
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.evaluation import ranking
from reprorec.evaluation.learning import learn
from reprorec.evaluation.measurement import Measurement
from reprorec.evaluation.protocols import Holdout
from reprorec.models import inference
from reprorec.models.base import Model


def measure(
    fitted: Any, train: Ratings, test: Ratings, protocol: Holdout, seed: int, ranks: bool = True
) -> Measurement:
    """Everything that the fitted object can do. `seed` draws the candidates."""
    if not (hasattr(fitted, "predict") or hasattr(fitted, "score")):
        raise ReprorecError(
            "learn must return an object with predict(users, items) or score(users)"
        )
    users = np.flatnonzero(test.user_counts).astype(np.int32)
    measurement = Measurement(users, train.user_counts[users])
    if hasattr(fitted, "predict") and len(train.levels) > 1:
        errors = inference.predict(fitted, train, test.users, test.items) - test.values
        squares = np.bincount(test.users, errors**2)[users]
        measurement.add_mean("rmse", squares, test.user_counts[users])
    if ranks:
        places = ranking.rank(fitted, train, test, users, protocol.list_length, seed)
        ranking.add_sampled(measurement, places, train, protocol, seed)
        ranking.add_full(measurement, places, train)
    measurement.add("cold_ratings", train.is_cold(test.users, test.items).sum())
    return measurement


def run(
    model: Model,
    train: Ratings,
    test: Ratings,
    protocol: Holdout,
    fit_seed: int,
    candidates_seed: int,
    ranks: bool = True,
    shared: Path | None = None,
) -> tuple[Any, Measurement]:
    """Fit and measure one repeat."""
    fitted, seconds = learn(model, train, fit_seed, shared)
    measurement = measure(fitted, train, test, protocol, candidates_seed, ranks)
    measurement.add("fit_seconds", seconds)
    return fitted, measurement
