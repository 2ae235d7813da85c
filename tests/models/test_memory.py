"""The 2003 paper's models against its worked example, and against the equations written out."""

import numpy as np
import pytest
from helpers import cheap, dense, ratings_of, small
from scipy.stats import norm

from reprorec import PCC, PD, VS, Decoupled
from reprorec.models import memory
from reprorec.models.decoupled import level_counts, preferences

LEVELS = np.arange(1.0, 6)


def test_the_worked_example_of_section_2_1():
    a, b = [1, 2, 3, 3, 3, 4, 4, 4, 4, 5], [1, 1, 2, 2, 2, 3, 3, 4, 4, 5]
    data = ratings_of([(u, i, r) for u, row in enumerate((a, b)) for i, r in enumerate(row)])
    mu = preferences(level_counts(data) / 10)
    np.testing.assert_allclose(mu, [[0.05, 0.15, 0.35, 0.7, 0.95], [0.1, 0.35, 0.6, 0.8, 0.95]])
    by_item = mu[data.users, data.level_index].reshape(2, 10)
    np.testing.assert_allclose(by_item[1], [0.1, 0.1, 0.35, 0.35, 0.35, 0.6, 0.6, 0.8, 0.8, 0.95])
    np.testing.assert_allclose(by_item.mean(1), 0.5)


def slow_correlation(model, train, own, item):
    weights, deviations = [], train[:, item] - np.nanmean(train, 1)
    for other in train:
        both = ~np.isnan(own + other)
        if isinstance(model, PCC):
            x, y = own[both] - np.nanmean(own), other[both] - np.nanmean(other)
            norms = np.linalg.norm(x) * np.linalg.norm(y)
        else:
            x, y = own[both], other[both]
            norms = np.sqrt(np.nansum(own**2) * np.nansum(other**2))
        weights.append(x @ y / norms if norms else 0)
    weights, rated = np.array(weights), ~np.isnan(deviations)
    below = {"all": abs(weights), "raters": abs(weights[rated]), "signed": weights}
    total = below[model.divide_by].sum()
    return np.nanmean(own) + (weights[rated] @ deviations[rated] / total if total else 0)


def slow_pd(model, train, own, item):
    filled = np.where(np.isnan(train), np.nanmean(train, 1, keepdims=True), train)
    logs = -np.nansum((filled - own) ** 2, 1)[:, None] - (filled[:, [item]] - LEVELS) ** 2
    logs /= 2 * model.sigma**2
    return LEVELS[(np.exp(logs) if model.combine == "sum" else logs).sum(0).argmax()]


def slow_decoupled(model, train, own, item):
    def counts(row):
        return (row[:, None] == LEVELS).sum(0)

    def as_preferences(row, shares):
        mu = shares.cumsum() - shares / 2
        return np.array([np.nan if np.isnan(r) else mu[int(r) - 1] for r in row]), mu

    shares = np.array([counts(row) / counts(row).sum() for row in [*train, own]])
    own_shares = shares[-1]
    if model.smooth:
        own_shares = np.average(shares, 0, (shares ** counts(own)).prod(1))
    mine, mu = as_preferences(own, own_shares)
    theirs = np.array([as_preferences(row, s)[0] for row, s in zip(train, shares, strict=False)])
    rated = ~np.isnan(theirs)
    item_means = (np.nansum(theirs, 0) + 0.5 * ~rated.any(0)) / rated.sum(0).clip(1)
    filled = np.where(rated, theirs, 0.5 if model.default == "user" else item_means)
    weights = np.nanprod(filled**mine, 1)
    if model.average_over == "raters":
        weights = weights * rated[:, item]
    value = (
        np.average(np.nan_to_num(theirs[:, item], nan=0.5), 0, weights) if weights.any() else 0.5
    )
    if model.decode == "nearest":
        return LEVELS[abs(mu - value).round(10).argmin()]
    return LEVELS[norm.logpdf(value, mu, own_shares.clip(1e-9)).round(10).argmax()]


@pytest.mark.parametrize(
    ("model", "twin"),
    [
        *[(c(divide_by=d), slow_correlation) for c in (PCC, VS) for d in ("all", "raters")],
        (PCC(divide_by="signed"), slow_correlation),
        (PD(sigma=0.8), slow_pd),
        (PD(combine="product"), slow_pd),
        (Decoupled(), slow_decoupled),
        (Decoupled(smooth=False), slow_decoupled),
        (Decoupled(default="item"), slow_decoupled),
        (cheap("decoupled-as-printed"), slow_decoupled),
    ],
    ids=lambda value: getattr(value, "__name__", repr(value)),
)
def test_predictions_match_a_slow_twin(model, twin, monkeypatch):
    monkeypatch.setattr(memory, "BLOCK_CELLS", 50)  # Several blocks.
    data, random = small(users=30, items=25, ratings=300), np.random.default_rng(0)
    train = data.select((data.users < 18) & (data.items != 3)).compact_users()
    given = data.select(data.users >= 18).compact_users()
    users, items = random.integers([[12], [25]], size=(2, 60)).astype(np.int32)
    items[0] = 3  # No training user rated it.
    found = model.learn(train, 0).fold_in(given).predict(users, items)
    expected = [
        twin(model, dense(train), dense(given)[u], i) for u, i in zip(users, items, strict=True)
    ]
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_equal_ratings_and_no_common_item_give_no_weight():
    rows = [("flat", item, 0.1) for item in "abc"] + [("apart", "x", 0.7), ("apart", "y", 0.3)]
    rows += [("other", "a", 0.9), ("other", "b", 0.3), ("other", "z", 0.9)]
    model = PCC(divide_by="raters").fit(ratings_of(rows))
    np.testing.assert_allclose(model.predict(["flat", "apart"], "z"), [0.1, 0.5])
