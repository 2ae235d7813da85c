import numpy as np
from planted_choices import from_table, random_stars

from reprorec.models.choice_ease import ChoiceEASE
from reprorec.models.ease import EASE

BARE = {"balance": 0, "taste_weight": 0, "liking_weight": 0, "discount": 0}


def test_with_every_addition_off_it_is_ease():
    ratings, users = random_stars(30, 12), np.arange(30)
    scores = ChoiceEASE(**BARE, penalty=3).learn(ratings, 0).score(users)
    np.testing.assert_allclose(scores, EASE(penalty=3).learn(ratings, 0).score(users), atol=1e-6)


def test_balance_and_discount_follow_the_equations():
    ratings = random_stars(30, 12)
    x = ratings.matrix().toarray() / 5
    activity, popularity = (x > 0).sum(1), (x > 0).sum(0) + 1
    penalties = 3 * (popularity / np.average(popularity, weights=popularity - 1)) ** 0.5
    inverse = np.linalg.inv(x.T * (activity / activity.mean()) ** -0.5 @ x + np.diag(penalties))
    choice = x @ (np.eye(12) - inverse / inverse.diagonal())
    model = ChoiceEASE(**BARE | {"balance": 0.5, "discount": 0.3}, penalty=3)
    expected = np.where(choice > 0, choice / popularity**0.3, choice)
    np.testing.assert_allclose(model.learn(ratings, 0).score(np.arange(30)), expected, atol=1e-5)


def test_liking_lifts_a_loved_item_over_a_more_often_chosen_one():
    random = np.random.default_rng(0)
    table = np.where(random.random((400, 30)) < 0.4, random.integers(1, 6, (400, 30)), np.nan)
    table[:, 0] = np.where(random.random(400) < 0.8, 3, np.nan)
    table[:, 1] = np.where(random.random(400) < 0.3, 5, np.nan)
    ratings, users = from_table(table), np.flatnonzero(np.isnan(table[:, :2]).all(1))
    with_liking, without = (
        ChoiceEASE(liking_weight=weight).learn(ratings, 0).score(users) for weight in (0.8, 0)
    )
    assert (with_liking[:, 1] > with_liking[:, 0]).mean() > 0.9
    assert (without[:, 1] > without[:, 0]).mean() < 0.1
