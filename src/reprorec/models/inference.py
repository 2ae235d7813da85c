"""Asking a fitted object for ratings and scores. Fallbacks, clipping and exclusion live here."""

from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.kernels.ranking import hide_seen


def _lent_to(borrower: Any, ratings: Ratings) -> Ratings:
    """A user's code may centre or shuffle in place, and must not change what it is judged by."""
    return ratings if type(borrower).__module__.startswith("reprorec.") else deepcopy(ratings)


def learn(model: Any, train: Ratings, seed: int) -> Any:
    return model.learn(_lent_to(model, train), seed)


def fallback(visible: Ratings, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The user's mean; for an unseen user the item's; if both are unseen, the overall mean."""
    seen = visible.user_counts[users] > 0
    return np.where(seen, visible.user_means[users], visible.item_means[items])


def raw_predictions(fitted: Any, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    predictions = np.array(fitted.predict(users.copy(), items.copy()), dtype=np.float64)
    if predictions.shape != users.shape:
        raise ReprorecError(f"predict returned shape {predictions.shape} for {len(users)} pairs")
    return predictions


def finished(predictions: np.ndarray, visible: Ratings) -> np.ndarray:
    """Predictions clipped to the scale; an error if any is no number."""
    if faults := np.count_nonzero(~np.isfinite(predictions)):
        raise ReprorecError(f"{faults:,} of {len(predictions):,} predictions are NaN or infinite")
    return predictions.clip(visible.scale.low, visible.scale.high)


def predict(fitted: Any, train: Ratings, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The model's rating for each pair, or the fallback where training has nothing on it."""
    predictions = raw_predictions(fitted, users, items)
    cold = train.is_cold(users, items)
    predictions[cold] = fallback(train, users[cold], items[cold])
    return finished(predictions, train)


def unseen_scores(fitted: Any, train: Ratings, visible: Ratings, users: np.ndarray) -> np.ndarray:
    """Scores of all items for `users`, with -inf for the items that each has rated.

    `visible` has those users' ratings: `train`, or what was folded in. A model without `score`
    ranks by predicted rating. A user with no rating gets popularity.
    """
    shape = (len(users), visible.n_items)
    if hasattr(fitted, "score"):
        scores = np.asarray(fitted.score(users.copy()))
        if scores.shape != shape:
            raise ReprorecError(f"score returned shape {scores.shape}, not {shape}")
        # A copy, since the model may have returned a view of its own state.
        scores = np.array(scores, np.float32 if scores.dtype == np.float32 else float, order="C")
    else:
        items = np.tile(np.arange(visible.n_items, dtype=np.int32), len(users))
        scores = raw_predictions(fitted, users.repeat(visible.n_items), items).reshape(shape)
        scores[:, train.item_counts == 0] = visible.user_means[users, None]
    scores[visible.user_counts[users] == 0] = train.item_counts
    if hide_seen(scores, users, visible.starts, visible.items):
        raise ReprorecError("some scores are NaN or infinite")
    return scores


def fold_in(model: Any, fitted: Any, train: Ratings, given: Ratings, seed: int) -> Any:
    """A fitted object for the users of `given`. A model that cannot fold in learns again."""
    if hasattr(fitted, "fold_in"):
        return copy(fitted).fold_in(_lent_to(fitted, given))  # It may answer by changing itself.
    both = replace(
        train,
        users=np.concatenate([train.users, given.users + np.int32(train.n_users)]),
        items=np.concatenate([train.items, given.items]),
        values=np.concatenate([train.values, given.values]),
        user_ids=np.concatenate([train.user_ids, given.user_ids]),
        times=None,
    )
    return _LaterUsers(learn(model, both, seed), train.n_users)


@dataclass(frozen=True)
class _LaterUsers:
    """A fitted object's methods, with users counted from `first`."""

    fitted: Any
    first: int

    def __getattr__(self, name: str) -> Any:
        method = getattr(self.fitted, name)
        return lambda users, *rest: method(users + self.first, *rest)
