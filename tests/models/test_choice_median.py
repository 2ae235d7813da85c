import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_choices import from_table, random_stars, tastes
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression

from reprorec.evaluation.api import evaluate
from reprorec.evaluation.protocols import GivenN
from reprorec.models.bias import Bias
from reprorec.models.choice_median import ChoiceMedian, rehearse
from reprorec.models.level_network import LevelNetwork, forward, gradient

SMALL = {"topics": 6, "choice_topics": 8, "folds": 4, "steps": 400}


def test_the_gradient_equals_finite_differences():
    random = np.random.default_rng(0)
    x, levels, flat = random.normal(size=(9, 4)), random.integers(3, size=9), random.normal(size=41)

    def layers(flat):
        return flat[:12].reshape(4, 3), flat[12:33].reshape(7, 3)

    def loss(flat):
        return -np.log(forward(x, *layers(flat))[1][np.arange(9), levels]).mean()

    expected = approx_fprime(flat[:33], loss)
    np.testing.assert_allclose(gradient(x, levels, *layers(flat)), expected, atol=1e-5)


def test_without_hidden_units_the_network_is_a_logistic_regression():
    random = np.random.default_rng(0)
    x = random.normal(3, 2, (2000, 3)).astype("f4")
    levels = (x + random.gumbel(size=x.shape) * 2).argmax(1)
    network = LevelNetwork.learn(x, levels, 3, hidden=0, steps=1000, decay=0.5, seed=0)
    standard = (x - x.mean(0)) / x.std(0)
    peer = LogisticRegression(C=1 / (0.05 * 2000)).fit(standard, levels)
    np.testing.assert_allclose(network.chances(x), peer.predict_proba(standard), atol=0.02)


def test_hidden_units_learn_what_no_line_separates():
    x = np.random.default_rng(0).normal(size=(2000, 2)).astype("f4")
    levels = (x[:, 0] * x[:, 1] > 0).astype(int)
    network = LevelNetwork.learn(x, levels, 2, hidden=16, steps=400, decay=1e-4, seed=0)
    assert (network.chances(x).argmax(1) == levels).mean() > 0.93


@given(st.integers(0, 1000))
def test_a_rehearsal_hides_what_it_does_not_show(seed):
    train = random_stars(6, 90, seed).compact_users()
    players, table = np.array([0, 3, 3, 5]), train.matrix().toarray()
    shown, hidden = rehearse(train, players, np.random.default_rng(seed))
    assert not (shown.matrix().toarray() * hidden.matrix().toarray()).any()
    assert hidden.user_counts.all()
    for part in (shown, hidden):
        assert np.array_equal(part.values, table[players[part.users], part.items])


@pytest.mark.parametrize(("decision", "expected"), [("median", 5), ("mean", 3.8)])
def test_skewed_noise_gives_its_median_or_its_mean(decision, expected):
    ratings = from_table(np.random.default_rng(0).choice([1, 5], (80, 60), p=[0.3, 0.7]))
    fitted = ChoiceMedian(**SMALL, decision=decision).learn(ratings.select(ratings.users < 60), 0)
    shown = ratings.select((ratings.users >= 60) & (ratings.items < 10))
    hidden = ratings.select((ratings.users >= 60) & (ratings.items >= 10))
    predictions = fitted.fold_in(shown).predict(hidden.users, hidden.items)
    assert np.abs(predictions - expected).mean() < 0.15


def test_it_beats_biases_and_gains_from_choices_where_taste_drives_them():
    ratings, protocol = tastes(500, noise=0.4), GivenN(train_users=(200,), given=(5,), repeats=1)
    full, blind, bias = (
        evaluate(model, ratings, protocol).query("metric == 'mae'").value.item()
        for model in (ChoiceMedian(**SMALL), ChoiceMedian(**SMALL, use_choices=False), Bias())
    )
    assert full < blind - 0.01
    assert full < bias - 0.03


def test_a_prediction_depends_on_no_other_test_user_or_asked_item():
    ratings = tastes(120)
    fitted = ChoiceMedian(**SMALL).learn(ratings.select(ratings.users < 100), 0)
    users, items = np.full(120, 110, "i4"), np.arange(120, dtype="i4")
    among_others = fitted.fold_in(ratings.select(ratings.users >= 100)).chances(users, items)
    alone = fitted.fold_in(ratings.select(ratings.users == 110)).chances(users[:3], items[:3])
    np.testing.assert_allclose(alone, among_others[:3], atol=1e-5)
