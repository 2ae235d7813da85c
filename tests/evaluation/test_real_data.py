"""Against values that separate, plain NumPy implementations gave on the same data."""

from functools import cache

import pytest

from reprorec import GivenN, Holdout, evaluate
from reprorec.data.catalogue import locate
from reprorec.data.public import read_public
from reprorec.models.lookup import find_class
from reprorec.models.registry import MODELS

MOVIERATING = {
    "decoupled": [0.795, 0.783, 0.775, 0.771, 0.760, 0.749],
    "decoupled-unsmoothed": [0.844, 0.800, 0.780, 0.822, 0.778, 0.756],
    "decoupled-item-default": [0.794, 0.782, 0.772, 0.770, 0.760, 0.750],
    "decoupled-as-printed": [0.824, 0.811, 0.802, 0.818, 0.804, 0.793],
    "pcc": [0.892, 0.855, 0.835, 0.884, 0.848, 0.829],
    "pcc-raters": [0.924, 0.878, 0.847, 0.894, 0.848, 0.818],
    "vs": [0.871, 0.836, 0.817, 0.865, 0.830, 0.812],
    "vs-raters": [0.872, 0.834, 0.808, 0.845, 0.809, 0.784],
    "pd": [0.822, 0.813, 0.811, 0.812, 0.802, 0.797],
    "bias": [0.777, 0.762, 0.751, 0.766, 0.752, 0.738],
}
ML_1M = [
    ("item-avg", None, {"us_recall": 0.141, "recall": 0.091}),
    ("top-pop", None, {"us_recall": 0.330, "recall": 0.256}),
    ("pure-svd", 50, {"us_recall": 0.530, "recall": 0.460}),
    ("lda", 20, {"us_recall": 0.474, "recall": 0.410}),
    ("bucm", 20, {"us_recall": 0.507, "recall": 0.414}),
    ("bucm", 30, {"rmse": 0.926}),
    ("urp-gibbs", 9, {"rmse": 0.895}),
    ("urp-boosted", 4, {"rmse": 0.907}),
    ("pmf", 10, {"rmse": 0.856}),
]


@cache
def read(name, folder):
    if not (files := locate(name, folder)):
        pytest.skip(f"{name} is not in REPROREC_DATA")
    return read_public(name, files)


def build(name, topics=None):
    entry = MODELS[name]
    return find_class(entry.target)(**entry.settings | ({"topics": topics} if topics else {}))


@pytest.mark.parametrize("name", MOVIERATING)
def test_movierating(real_data, name):
    protocol = GivenN(train_users=(100, 200), shuffle=False, repeats=20)
    results = evaluate(build(name), read("movierating", real_data), protocol, name="movierating")
    means = results[results.metric == "mae"].groupby(["train_users", "given"]).value.mean()
    assert means.tolist() == pytest.approx(MOVIERATING[name], abs=0.01)


@pytest.mark.parametrize(("name", "topics", "expected"), ML_1M)
def test_movielens_1m(real_data, name, topics, expected):
    results = evaluate(
        build(name, topics), read("ml-1m", real_data), Holdout(repeats=1), name="ml-1m"
    )
    last = results.groupby("metric").value.last()
    for metric, value in expected.items():
        assert last[metric] == pytest.approx(value, abs=0.005 if metric == "rmse" else 0.015)
