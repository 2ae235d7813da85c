"""EM against slow twins and peers, and every latent model against planted structure."""

import numpy as np
import pytest
from helpers import cheap, dense, ratings_of, small
from scipy.stats import norm
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score

from reprorec import PLSA, PMF, Bias, GaussianPLSA, PureSVD
from reprorec.models.communities import ZScores
from reprorec.models.lookup import find_class
from reprorec.models.registry import MODELS


@pytest.mark.parametrize("name", ["mixture", "ucm", "ucm-gaussian", "plsa", "gplsa", "urp-boosted"])
@pytest.mark.parametrize("topics", [3, 20])
def test_the_objective_never_falls(name, topics):
    trace = cheap(name, topics=topics, steps=40).learn(small(), 0).trace
    assert np.diff(trace).min() > -2e-6  # float32's rounding
    assert trace[-1] > trace[0] + 1e-3


def planted(seed=0):
    """Two kinds of user, who mostly pick different items and rate all items oppositely."""
    random, rows = np.random.default_rng(seed), []
    for user in range(80):
        for item in range(40):
            if random.random() < (0.85 if item // 20 == user % 2 else 0.25):
                liked = item % 2 == user % 2
                rows.append((user, item, random.choice([4, 5] if liked else [1, 2])))
    return ratings_of(rows), np.arange(80) % 2


@pytest.mark.parametrize(
    "name",
    ["mixture", "ucm", "ucm-gaussian", "plsa", "gplsa", "urp-boosted", "lda", "urp-gibbs", "bucm"],
)
def test_planted_communities_are_recovered_and_new_users_fold_into_them(name):
    data, truth = planted()
    loops = {"sweeps": 200} if name in ("lda", "urp-gibbs", "bucm") else {"steps": 60}
    fitted = cheap(name, topics=2, **loops).learn(data, 0)
    assert adjusted_rand_score(truth, fitted.theta.argmax(1)) == 1
    assert (fitted.fold_in(planted(1)[0]).theta.argmax(1) == fitted.theta.argmax(1)).all()


@pytest.mark.parametrize("name", ["decoupled", "pcc", "pmf", "bucm", "ucm", "choice-mf"])
@pytest.mark.parametrize("kind", [0, 1])
def test_a_new_user_is_recommended_what_their_kind_likes(name, kind):
    model = find_class(MODELS[name].target)().fit(planted()[0])
    rated = {item: 5 if item % 2 == kind else 1 for item in range(20 * kind, 20 * kind + 10)}
    assert [item % 2 for item in model.recommend(ratings=rated, n=5)] == [kind] * 5


def test_pmf_recovers_a_planted_low_rank_matrix():
    random = np.random.default_rng(0)
    truth = random.random((60, 3)) @ random.random((3, 50)) + 1
    seen = random.random(truth.shape) < 0.5
    data = ratings_of([(u, i, truth[u, i]) for u, i in zip(*np.nonzero(seen), strict=True)])
    fitted = PMF(topics=4, steps=100, penalty=1e-3).learn(data, 0)
    np.testing.assert_allclose(fitted.score(np.arange(60)), truth, atol=0.03)


def test_pmf_ends_where_its_objective_has_no_slope():
    data = small()
    fitted = PMF(topics=3, steps=200, penalty=2).learn(data, 0)
    errors = np.nan_to_num(dense(data) - fitted.users @ fitted.items.T)
    np.testing.assert_allclose(errors @ fitted.items, 2 * fitted.users, atol=1e-3)
    np.testing.assert_allclose(errors.T @ fitted.users, 2 * fitted.items, atol=1e-2)


def test_a_plsa_step_matches_a_slow_twin():
    data = small()
    before, after = (PLSA(topics=18, steps=steps).learn(data, 0) for steps in (2, 3))
    joint = before.theta[:, None] * before.phi[None] * ~np.isnan(dense(data))[..., None]
    counts = joint / np.maximum(joint.sum(2, keepdims=True), 1e-30)
    np.testing.assert_allclose(after.theta, counts.sum(1) / data.user_counts[:, None], atol=1e-6)
    np.testing.assert_allclose(after.phi, counts.sum(0) / counts.sum((0, 1)), atol=1e-6)
    likelihood = np.log(joint.sum(2)[data.users, data.items]).mean()
    assert after.trace[-1] == pytest.approx(likelihood, abs=1e-5)


def test_a_gaussian_plsa_step_matches_a_slow_twin():
    data = small()
    before, after = (GaussianPLSA(topics=3, steps=n, held_out=0).learn(data, 0) for n in (4, 5))
    z, curves = ZScores.of(data)(data)[:, None], before.ratings
    joint = norm.pdf(z, curves.mean[data.items], np.sqrt(curves.variance[data.items]))
    joint *= before.theta[data.users]
    shares = joint / joint.sum(1, keepdims=True)
    for user in range(data.n_users):
        np.testing.assert_allclose(after.theta[user], shares[data.users == user].mean(0), atol=1e-4)
    for item in range(data.n_items):
        weights, own = shares[data.items == item], z[data.items == item]
        mean = (weights * own).sum(0) / weights.sum(0)
        variance = (weights * (own - mean) ** 2).sum(0) / weights.sum(0)
        np.testing.assert_allclose(after.ratings.mean[item], mean, atol=1e-4)
        np.testing.assert_allclose(after.ratings.variance[item], variance.clip(0.5), atol=1e-4)


@pytest.mark.parametrize("name", ["mixture", "ucm", "ucm-gaussian"])
def test_the_e_step_is_bayes_rule(name):
    data = small()
    fitted = cheap(name).learn(data, 0)
    for user in range(data.n_users):
        joint = fitted.prior * fitted.likelihood(data)[data.users == user].prod(0)
        np.testing.assert_allclose(fitted.theta[user], joint / joint.sum(), atol=1e-9)


@pytest.mark.parametrize("rank", [5, 40])
def test_pure_svd_matches_scikit_learn(rank):
    data = small()
    matrix = np.nan_to_num(dense(data))
    peer = TruncatedSVD(rank, n_iter=100, random_state=0)
    expected = peer.inverse_transform(peer.fit_transform(matrix))
    found = PureSVD(topics=rank).learn(data, 0).score(np.arange(60))
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_bias_converges_to_scikit_learns_ridge():
    data = small()
    design = np.hstack([np.eye(60)[data.users] / np.sqrt(2), np.eye(40)[data.items] / np.sqrt(5)])
    peer = Ridge(1, fit_intercept=False).fit(design, data.values - data.mean)
    found = Bias(steps=300).learn(data, 0).predict(data.users, data.items)
    np.testing.assert_allclose(found, data.mean + peer.predict(design), atol=1e-6)
