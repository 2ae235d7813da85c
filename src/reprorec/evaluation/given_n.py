"""Measuring a model under the given-N protocol."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.evaluation.measurement import Measurement, stopwatch
from reprorec.evaluation.protocols import GivenN, Split
from reprorec.models import inference
from reprorec.models.base import Model


def predict_hidden(
    model: Model, fitted: Any, train: Ratings, shown: Ratings, hidden: Ratings, seed: int
) -> np.ndarray:
    """The model sees the shown ratings, and only the places of the hidden ones."""
    folded = inference.fold_in(model, fitted, train, shown, seed)
    predictions = inference.raw_predictions(folded, hidden.users, hidden.items)
    # The papers' models have their own answer for an item that no training user rated.
    open_ = np.isnan(predictions) & (train.item_counts[hidden.items] == 0)
    predictions[open_] = shown.user_means[hidden.users[open_]]
    predictions = inference.finished(predictions, train)
    return train.scale.nearest(predictions) if model.rounds_under_given_n else predictions


def add_errors(measurement: Measurement, hidden: Ratings, predictions: np.ndarray) -> None:
    def sums(values: np.ndarray) -> np.ndarray:
        return np.bincount(hidden.users, np.abs(values - hidden.values))

    counts, one_each = hidden.user_counts, np.ones(hidden.n_users)
    measurement.add_mean("mae", sums(predictions) / counts, one_each)
    measurement.add_mean("mae_pooled", sums(predictions), counts)
    measurement.add_mean("mae_rounded", sums(hidden.scale.nearest(predictions)) / counts, one_each)


def run(
    model: Model, ratings: Ratings, protocol: GivenN, split: Split, seed: int
) -> Iterator[Measurement]:
    """One repeat: a measurement for each setting. A model that predicts no ratings gives none."""
    for train_users in protocol.train_users or ():
        train = protocol.training(ratings, split, train_users).compact_users()
        with stopwatch() as learning:
            fitted = inference.learn(model, train, seed)
        if not hasattr(fitted, "predict"):
            return
        for given in protocol.given:
            shown, hidden = protocol.testing(ratings, split, train_users, given)
            if not len(hidden):
                continue
            users = np.flatnonzero(hidden.user_counts)
            shown, hidden = shown.compact_users(), hidden.compact_users()
            with stopwatch() as predicting:
                predictions = predict_hidden(model, fitted, train, shown, hidden, seed)
            setting = {"train_users": train_users, "given": given}
            measurement = Measurement(users, shown.user_counts, setting)
            add_errors(measurement, hidden, predictions)
            measurement.add("cold_ratings", (train.item_counts[hidden.items] == 0).sum())
            # Memory-based models do their work when they predict.
            measurement.add("fit_seconds", learning() + predicting())
            yield measurement
