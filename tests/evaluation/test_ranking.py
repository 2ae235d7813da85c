"""The exact and the partly sampled measures against the protocols carried out literally."""

from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
import pytest
from helpers import ratings_of, small
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom
from sklearn.metrics import ndcg_score

from reprorec import Holdout, ReprorecError
from reprorec.evaluation.holdout import measure


@dataclass
class Table:
    scores: np.ndarray

    def score(self, users):
        return self.scores[users]


def curve(measurement, metric):
    return np.array([row["value"] for row in measurement.rows if row["metric"] == metric])


def one_user(n_items, relevant, disliked=()):
    """User 0 rated item 0 in training; user 1 keeps the catalogue whole and the mean at 3."""
    rows = [(0, 0, 3)] + [(0, i, 5) for i in relevant] + [(0, i, 1) for i in disliked]
    data = ratings_of(rows + [(1, item, 3) for item in range(n_items)])
    return Holdout.parts(data, {"test": data.values != 3})


@given(
    scores=st.lists(st.integers(0, 2), min_size=6, max_size=6),
    relevant=st.sets(st.integers(1, 5), min_size=1),
    candidates=st.integers(1, 6),
)
def test_us_recall_matches_enumeration_of_every_draw_and_order(scores, relevant, candidates):
    train, test = one_user(6, relevant)
    protocol = Holdout(candidates=(candidates,), list_length=3)
    found = measure(Table(np.array([scores] * 2, float)), train, test, protocol, 0)
    hits = [
        sorted(order, key=lambda i: -scores[i]).index(item) < np.arange(1, 4)
        for item in relevant
        for draw in combinations(set(range(1, 6)) - {item}, min(candidates, 4))
        for order in permutations((item, *draw))
    ]
    np.testing.assert_allclose(curve(found, "us_recall"), np.mean(hits, 0), atol=1e-9)
    np.testing.assert_allclose(
        curve(found, "us_precision"), np.mean(hits, 0) / [1, 2, 3], atol=1e-9
    )


@pytest.mark.parametrize("above", [0, 30, 80, 200, 900, 3990])
def test_us_recall_is_a_hypergeometric_tail_in_a_large_catalogue(above):
    train, test = one_user(4000, [above + 1])
    scores = np.tile(-np.arange(4000.0), (2, 1))
    found = measure(Table(scores), train, test, Holdout(candidates=(1000,)), 0)
    expected = hypergeom.cdf(np.arange(20), 3998, above, 1000)
    np.testing.assert_allclose(curve(found, "us_recall"), expected, atol=1e-9)


@pytest.mark.parametrize("distinct_scores", [1, 3, 1000])
def test_the_papers_measures_match_the_sampled_protocol(distinct_scores):
    data, random = small(users=30, items=30, ratings=450), np.random.default_rng(0)
    protocol = Holdout(candidates=(10,), list_length=4, test_share=0.4)
    train, test = protocol.parts(data, protocol.draw(data, 0, "data", 0))
    scores = random.integers(distinct_scores, size=(30, 30)).astype(float)
    k, sampled = np.arange(1, 5), {"us_recall": [], "recall": [], "precision": []}
    sampled["recall_as_printed"] = []
    for user in np.tile(np.unique(test.users), 400):
        unrated = np.setdiff1d(np.arange(30), train.items[train.users == user])
        own, noisy = test.users == user, scores[user] + random.random(30) / 2
        draw = random.permutation(unrated)[:10]
        relevant = np.isin(
            draw[np.argsort(-noisy[draw])], test.items[own & (test.values > train.mean)]
        )
        hits = np.array([relevant[:n].sum() for n in k])
        sampled["recall"].append(hits / max(1, relevant.sum()))
        all_relevant = np.count_nonzero(own & (test.values > train.mean))
        sampled["recall_as_printed"].append(hits[-1:] / max(1, all_relevant))
        sampled["precision"].append(hits / k)
        for item in test.items[own & (test.values == 5)]:
            draw = random.permutation(unrated[unrated != item])[:10]
            sampled["us_recall"].append((noisy[draw] > noisy[item]).sum() < k)
    found = [measure(Table(scores), train, test, protocol, seed * 10**6) for seed in range(200)]
    for metric, values in sampled.items():
        mean = np.mean([curve(each, metric) for each in found], 0)
        np.testing.assert_allclose(mean, np.mean(values, 0), atol=0.012, err_msg=metric)


def test_a_constant_scorer_gets_chance_level_and_seen_items_never_count():
    train, test = one_user(101, [5, 9], disliked=[7])
    scores = np.zeros((2, 101))
    scores[0, 0] = 99
    found = measure(Table(scores), train, test, Holdout(candidates=(49,), list_length=5), 0)
    np.testing.assert_allclose(curve(found, "us_recall"), np.arange(1, 6) / 50)
    np.testing.assert_allclose(curve(found, "recall_full"), np.arange(1, 6) / 100)
    assert 0 not in found.lists
    assert scores[0, 0] == 99


def test_full_catalogue_measures_match_scikit_learn_and_numpy():
    data, protocol = small(ratings=700), Holdout(list_length=5)
    train, test = protocol.parts(data, protocol.draw(data, 0, "data", 0))
    scores = np.random.default_rng(0).random((60, 40))
    scores[train.user_counts == 0] = train.item_counts
    relevant = test.matrix((test.values > train.mean) * 1.0).toarray()
    judged = relevant.any(1)
    for table in (scores.round(1), scores):
        found = measure(Table(table), train, test, protocol, 0)
        masked = np.where(train.matrix().toarray() > 0, -1, table)
        expected = ndcg_score(relevant[judged], masked[judged], k=5)
        assert found.value("ndcg_full") == pytest.approx(expected)
    lists = np.argsort(-masked)[:, :5]
    recall = np.take_along_axis(relevant, lists, 1).sum(1)[judged] / relevant.sum(1)[judged]
    assert found.value("recall_full") == pytest.approx(recall.mean())
    assert found.lists.tolist() == lists[found.users].tolist()
    assert found.value("coverage") == len(np.unique(found.lists)) / 40
    assert found.value("popularity") == pytest.approx(train.item_counts[found.lists].mean() / 60)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_score_that_is_no_number_fails_unless_the_item_is_seen(bad):
    train, test = one_user(6, [2])
    scores = np.zeros((2, 6))
    scores[0, 0] = bad
    assert measure(Table(scores), train, test, Holdout(), 0).value("us_recall") == pytest.approx(1)
    scores[0, 1] = bad
    with pytest.raises(ReprorecError, match="NaN or infinite"):
        measure(Table(scores), train, test, Holdout(), 0)
