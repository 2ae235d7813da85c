from collections import Counter
from itertools import product

import numpy as np
import pytest
from helpers import ratings_of, small
from scipy.optimize import minimize
from scipy.special import digamma, gammaln

from reprorec import BUCM, LDA, Synthetic
from reprorec.models.chain import Chain
from reprorec.models.dirichlet import from_mean_logs, minka_symmetric, minka_vector
from reprorec.runtime import running

ROWS = [(0, 0, 1), (0, 1, 2), (1, 0, 1), (1, 2, 2), (2, 0, 2), (2, 3, 1)]
ALPHA, BETA, GAMMA = np.array([0.4, 0.9]), 0.3, 0.5


def log_polya(counts, prior):
    """log P(counts) of Dirichlet-multinomials along the last axis, up to a constant."""
    return (gammaln(counts + prior).sum(-1) - gammaln((counts + prior).sum(-1))).sum()


def exact_posterior(order, selects, rates):
    logs, rows = {}, np.array(ROWS)[order]
    for z in product(range(2), repeat=len(rows)):
        by_user, by_level = np.zeros((3, 2)), np.zeros((2, 4, 2))
        for (user, item, rating), topic in zip(rows, z, strict=True):
            by_user[user, topic] += 1
            by_level[topic, item, rating - 1] += 1
        logs[z] = log_polya(by_user, ALPHA)
        logs[z] += selects * log_polya(by_level.sum(2), BETA) + rates * log_polya(by_level, GAMMA)
    chances = np.exp(list(logs.values()))
    return dict(zip(logs, chances / chances.sum(), strict=True))


@pytest.mark.parametrize(
    ("selects", "rates", "groups"),
    [(True, True, 1), (True, True, 2), (True, False, 2), (False, True, 1)],
)
def test_the_chain_visits_each_state_as_often_as_enumeration_says(selects, rates, groups):
    chain, visits, sweeps = Chain(ratings_of(ROWS), 2, selects, rates, 0, groups), Counter(), 30_000
    with running(threads=1):
        for sweep in range(sweeps):
            chain.sweep(sweep, ALPHA, BETA, GAMMA)
            visits[tuple(chain.assigned.tolist())] += 1

    def distance(posterior):
        return sum(abs(visits[z] / sweeps - chance) for z, chance in posterior.items()) / 2

    assert distance(exact_posterior(chain.tiles.order, selects, rates)) < 0.03
    # The test has the power to tell the three models apart.
    assert distance(exact_posterior(chain.tiles.order, not selects, rates)) > 0.06


def test_estimates_are_equations_2_to_4_averaged_over_the_sampled_sweeps():
    data, chain = small(), Chain(small(), 3, True, True, seed=5)
    samples = []
    for sweep in range(20):
        chain.sweep(sweep, np.full(3, 2 / 3), 0.1, 0.5)
        if sweep in (14, 19):
            counts = np.zeros((data.n_users, data.n_items, 5, 3))
            cells = (a[chain.tiles.order] for a in (data.users, data.items, data.level_index))
            counts[*cells, chain.assigned] = 1
            tables = counts.sum((1, 2)) + 2 / 3, counts.sum((0, 2)) + 0.1, counts.sum(0) + 0.5
            samples.append(
                [t / t.sum(a, keepdims=True) for t, a in zip(tables, (1, 0, 1), strict=True)]
            )
    theta, phi, epsilon = (np.mean(pair, 0) for pair in zip(*samples, strict=True))

    fitted = BUCM(topics=3, sweeps=20).learn(data, 5)
    users, items, means = data.users, data.items, data.levels @ epsilon
    weights = theta[users] * phi[items]
    expected = (weights * means[items]).sum(1) / weights.sum(1)
    np.testing.assert_allclose(fitted.predict(users, items), expected, rtol=1e-5)
    relevance = epsilon[:, data.levels > data.mean].sum(1)
    np.testing.assert_allclose(fitted.score(np.arange(60)), theta @ (phi * relevance).T, rtol=1e-5)
    printed = BUCM(topics=3, sweeps=20, predict_by="theta").learn(data, 5)
    expected = (theta[users] * means[items]).sum(1)
    np.testing.assert_allclose(printed.predict(users, items), expected, rtol=1e-5)


def test_by_default_every_sweep_runs_and_the_held_out_stop_ends_early():
    data = Synthetic().generate(0)
    assert len(BUCM(topics=5, sweeps=200).learn(data, 0).trace) == 200
    assert 100 < len(BUCM(topics=5, sweeps=200, stop_below=1e-3).learn(data, 0).trace) < 200


def test_learnt_priors_recover_from_a_bad_start():
    data, settings = Synthetic().generate(0), {"topics": 5, "sweeps": 200, "alpha": 15}
    fixed, learnt = (LDA(**settings, learn_priors=on).learn(data, 0) for on in (False, True))
    assert learnt.prior.max() < 5
    assert learnt.trace[-1] > fixed.trace[-1] + 0.02


def test_fixed_points_reach_the_optimum_that_scipy_finds():
    random = np.random.default_rng(0)
    counts = random.multinomial(30, random.dirichlet([0.5, 1, 2], 300))

    def optimum(start):
        def loss(logs):
            prior = np.exp(logs) * np.ones(3)
            return len(counts) * log_polya(np.zeros(3), prior) - log_polya(counts, prior)

        return np.exp(minimize(loss, start).x)

    vector, symmetric = np.ones(3), 5.0
    for _ in range(500):
        vector, symmetric = minka_vector(vector, counts), minka_symmetric(symmetric, counts, 1)
    np.testing.assert_allclose(vector, optimum(np.zeros(3)), rtol=1e-3)
    np.testing.assert_allclose(symmetric, optimum(np.zeros(1)), rtol=1e-3)
    mean_logs = digamma(vector) - digamma(vector.sum())
    np.testing.assert_allclose(from_mean_logs(np.ones(3), mean_logs, 500), vector, rtol=1e-4)
