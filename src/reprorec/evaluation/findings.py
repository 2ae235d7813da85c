"""What a fitted model shows beyond its accuracy: how it converged, and its communities."""

from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings

TOP_ITEMS = 6


def findings(fitted: Any, train: Ratings) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if isinstance(trace := getattr(fitted, "trace", None), np.ndarray) and trace.ndim == 1:
        found["trace"] = [[n + 1, v] for n, v in enumerate(trace.tolist()) if np.isfinite(v)]
    if getattr(fitted, "weigh_by_selection", False):
        found["communities"] = _communities(fitted, train)
    return found


def _communities(bucm: Any, train: Ratings) -> list[dict[str, Any]]:
    """Largest first: its share of ratings, the users most in it, its items, its use of levels."""
    shares = train.user_counts @ bucm.theta / len(train)
    members = np.bincount(bucm.theta[train.user_counts > 0].argmax(1), minlength=len(shares))
    levels = np.einsum("ik,irk->kr", bucm.phi, bucm.ratings.epsilon)
    ids = [str(item) for item in train.item_ids]
    return [
        {
            "share": float(shares[k]),
            "users": int(members[k]),
            "items": [
                train.about.titles.get(ids[i], ids[i])
                for i in np.argsort(-bucm.phi[:, k])[:TOP_ITEMS]
            ],
            "levels": levels[k].tolist(),
            "mean": float(levels[k] @ train.levels),
        }
        for k in np.argsort(-shares)
    ]
