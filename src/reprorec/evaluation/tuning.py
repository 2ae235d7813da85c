"""The search for a model's settings, on validation data cut from one repeat's training data."""

from collections.abc import Callable
from typing import Any

import numpy as np
import optuna

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.evaluation import given_n, holdout
from reprorec.evaluation.protocols import GivenN, Holdout, Split
from reprorec.models.base import Model, Range, Size
from reprorec.runtime import iterate, running

METRICS = {"given_n": "mae", "rating": "rmse", "ranking": "us_recall"}
FOLDS = 5
Validator = Callable[[Model], float]


def holdout_validator(
    ratings: Ratings, protocol: Holdout, split: Split, task: str, seed: int
) -> Validator:
    """Splits the training ratings again, in the protocol's own way."""
    training, _ = protocol.parts(ratings, split)
    inner = (
        protocol.model_copy(update={"split": "random"}) if protocol.split == "files" else protocol
    )
    train, valid = inner.parts(training, inner.draw(training, seed, "validation", 0))

    def validate(model: Model) -> float:
        _, measured = holdout.run(model, train, valid, inner, seed, seed, task == "ranking")
        if not any(row["metric"] == METRICS[task] for row in measured.rows):
            raise ReprorecError(
                f"it has no {METRICS[task]} to tune; set `tune_for` to another task"
            )
        return measured.value(METRICS[task])

    return validate


def given_n_validator(ratings: Ratings, protocol: GivenN, split: Split, seed: int) -> Validator:
    """Cross-validates over the users who train at every training size."""
    assert protocol.train_users
    training = protocol.training(ratings, split, protocol.train_users[0]).compact_users()
    fold = -(-training.n_users // FOLDS)
    inner = GivenN(train_users=(max(1, training.n_users - fold),), given=protocol.given)
    splits = [inner.draw(training, seed, "validation", n) for n in range(FOLDS)]
    order = splits[0]["users"]
    splits = [each | {"users": np.roll(order, n * fold)} for n, each in enumerate(splits)]

    def validate(model: Model) -> float:
        measured = [m for each in splits for m in given_n.run(model, training, inner, each, seed)]
        if not measured:
            raise ReprorecError("no training user has enough ratings to validate on")
        return float(np.mean([measurement.value("mae") for measurement in measured]))

    return validate


def _suggest(trial: optuna.Trial, name: str, space: Range | tuple[Any, ...]) -> Any:
    if not isinstance(space, Range):
        return trial.suggest_categorical(name, space)
    if isinstance(space.low, int) and isinstance(space.high, int):
        return trial.suggest_int(name, space.low, space.high, log=space.log)
    return float(f"{trial.suggest_float(name, space.low, space.high, log=space.log):.3g}")


def search(
    model: Model, validate: Validator, task: str, size: Size, trials: int, seed: int
) -> list[dict[str, Any]]:
    """Each trial's `settings` and `value`, best first. The first trial is `model` as it is.

    The sampler is seeded, so a resumed search asks for the same trials, and looks their values up.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sign = -1 if task == "ranking" else 1
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=max(1, trials // 3))
    study, values = optuna.create_study(sampler=sampler), np.full(trials, np.nan)
    tried = [{name: getattr(model, name) for name in model.search}]
    asked: list[optuna.Trial] = []

    def advance(last: int) -> None:
        """Tell the study the values before trial `last`, and ask for settings up to it."""
        while len(tried) <= last:
            if asked:
                study.tell(asked[-1], sign * values[len(tried) - 1])
            asked.append(study.ask())
            tried.append({name: _suggest(asked[-1], name, s) for name, s in model.search.items()})

    for number in iterate(trials, values=values):
        advance(number)
        candidate = model.parse(model.model_dump() | tried[number])
        if (first := tried.index(tried[number])) < number:
            values[number] = values[first]
        elif candidate.refusal(size):
            values[number] = sign * np.inf
        else:
            with running(checkpoints=None, progress=None):
                values[number] = validate(candidate)
    order = np.argsort(sign * values, kind="stable")
    return [{"trial": int(n), "settings": tried[n], "value": values[n]} for n in order]
