"""The sampler's steps against closed forms, and both factor models on planted structure."""

import numpy as np
import pytest
from planted_choices import cut, from_table, random_stars, rmse, tastes

from reprorec.models.bayesian_mf import BayesianMF, draw_prior
from reprorec.models.choice_mf import ChoiceMF, ties
from reprorec.models.choices import Profiles, item_coordinates
from reprorec.models.item_weights import Sparse
from reprorec.models.rows import Rows
from reprorec.models.weighted_rows import solve_weighted

SMALL = {"topics": 6, "sweeps": 60}


def test_the_prior_has_the_normal_wishart_posteriors_moments():
    random = np.random.default_rng(0)
    factors = (random.normal(size=(12, 2)) @ [[1, 0.6], [0, 1]] + [2, -1]).astype("f4")
    n, centre = 12, factors.mean(0)
    scale = (
        np.eye(2) + n * np.cov(factors.T, bias=True) + 2 * n / (2 + n) * np.outer(centre, centre)
    )
    draws = [draw_prior(factors, np.ones((n, 1)), np.array([2.0]), random) for _ in range(4000)]
    precisions, means = (np.array(part) for part in zip(*draws, strict=True))
    np.testing.assert_allclose(precisions.mean(0), (n + 2) * np.linalg.inv(scale), atol=0.03)
    np.testing.assert_allclose(means.mean(0)[0], n * centre / (n + 2), atol=0.02)
    np.testing.assert_allclose(np.cov(means[:, 0].T), scale / (n + 2) / (n - 1), atol=0.015)


def test_rows_have_the_gaussian_posterior_of_their_own_noise_level():
    random = np.random.default_rng(0)
    table, values, mean = random.normal(size=(3, 2)), np.array([1.0, -2, 0.5]), np.array([1, -1])
    ratings, precision = from_table(np.tile(values, (8000, 1))), np.array([[2, 0.5], [0.5, 1]])
    known = Rows.by_user(ratings), ratings.values, table, np.tile([0.3, 4], 4000), precision, mean
    means, draws = solve_weighted(*known), solve_weighted(*known, random)
    for row, weight in enumerate([0.3, 4]):
        covariance = np.linalg.inv(precision + weight * table.T @ table)
        expected = covariance @ (precision @ mean + weight * table.T @ values)
        np.testing.assert_allclose(means[row], expected, atol=1e-5)
        np.testing.assert_allclose(draws[row::2].mean(0), expected, atol=0.05)
        np.testing.assert_allclose(np.cov(draws[row::2].T), covariance, atol=0.06)


def test_bayesian_mf_recovers_a_low_rank_matrix_for_old_and_new_users():
    random = np.random.default_rng(0)
    truth = 50 + 10 * random.normal(size=(260, 2)) @ random.normal(size=(2, 80))
    noisy = truth + random.normal(0, 5, truth.shape)
    noisy[random.random(truth.shape) < 0.6] = np.nan
    fitted = BayesianMF(**SMALL, noise_precision=8).learn(from_table(noisy[:200]), 0)
    assert rmse(fitted, from_table(truth[:200])) < 2.5
    assert rmse(fitted.fold_in(from_table(noisy[200:])), from_table(truth[200:])) < 2.5


def test_item_coordinates_give_the_truncated_svd():
    ratings = tastes()
    _, singular, right = np.linalg.svd(ratings.matrix(np.ones(len(ratings))).toarray())
    expected = right[:4].T * singular[:4] ** 2 @ right[:4]
    found = item_coordinates(ratings, np.ones(len(ratings)), 4, 0)
    assert np.linalg.norm(found @ found.T - expected) < 0.05 * np.linalg.norm(expected)


@pytest.mark.parametrize("rank", [5, 100])
def test_profiles_are_centred_and_orthogonal_as_the_sampler_assumes(rank):
    ratings = random_stars(40, 25)
    ones = np.ones(len(ratings))
    choices = Sparse.by_user(ratings, ones)
    profiles = Profiles.learn(choices, Sparse.by_item(ratings, ones), rank, 0).of(choices)
    gram = profiles.T @ profiles / 40
    np.testing.assert_allclose(profiles.mean(0), 0, atol=1e-5)
    np.testing.assert_allclose(gram, np.diag(gram.diagonal()), atol=1e-5)
    assert gram.trace() == pytest.approx(1, abs=1e-4)


def test_choices_help_where_taste_drives_them():
    train, test = cut(tastes())
    errors = [
        rmse(ChoiceMF(**SMALL, use_choices=use, neighbours=0).learn(train, 0), test)
        for use in (True, False)
    ]
    assert errors[0] < errors[1] - 0.01


def test_with_every_addition_off_choice_mf_is_bayesian_mf():
    train, test = cut(random_stars(30, 20))
    bare = ChoiceMF(**SMALL, use_choices=False, personal_noise=False, neighbours=0)
    assert rmse(bare.learn(train, 0), test) == rmse(BayesianMF(**SMALL).learn(train, 0), test)


def test_personal_noise_discounts_users_who_rate_at_random():
    random = np.random.default_rng(0)
    truth = np.tile(random.normal(size=150), (24, 1))
    noisy = truth + random.normal(size=truth.shape) * np.tile([0.2, 3], 12)[:, None]
    errors = [
        rmse(ChoiceMF(**SMALL, personal_noise=own).learn(from_table(noisy), 0), from_table(truth))
        for own in (True, False)
    ]
    assert errors[0] < 0.7 * errors[1]


def sequels():
    """Items 2j and 2j + 1 are chosen together and rated alike, and there are no broad tastes."""
    random = np.random.default_rng(0)
    stars = np.where(random.random((500, 60)) < 0.2, random.integers(1, 6, (500, 60)), np.nan)
    return cut(from_table(stars.repeat(2, axis=1)), 0.1)


def test_ties_find_sequels_and_correct_their_ratings():
    train, test = sequels()
    table = Sparse(np.arange(121), np.arange(120, dtype="i4"), np.ones(120, "f4"), 120) @ ties(
        train, 5, 0
    )
    assert np.array_equal(table.argmax(0), np.arange(120) ^ 1)
    errors = [rmse(ChoiceMF(**SMALL, neighbours=n).learn(train, 0), test) for n in (5, 0)]
    assert errors[0] < 0.6 * errors[1]


def test_scores_are_the_predicted_ratings_in_any_order_of_pairs():
    train, _ = sequels()
    fitted = ChoiceMF(topics=2, sweeps=5).learn(train, 0)
    random = np.random.default_rng(0)
    users, items = (
        random.integers(500, size=900, dtype="i4"),
        random.integers(120, size=900, dtype="i4"),
    )
    expected = fitted.score(users)[np.arange(900), items]
    np.testing.assert_allclose(fitted.predict(users, items), expected, atol=1e-4)
