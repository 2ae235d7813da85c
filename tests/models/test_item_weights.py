"""Item kNN, EASE and iALS against their definitions and against peer libraries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_choices import from_table, random_stars
from scipy.sparse import csr_matrix
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import cosine_similarity

from reprorec.errors import ReprorecError
from reprorec.models.base import Size
from reprorec.models.ease import EASE, invert, regress
from reprorec.models.ials import IALS
from reprorec.models.item_knn import ItemKNN
from reprorec.models.item_weights import ItemWeights, Sparse, strengths


def everyone(ratings):
    return np.arange(ratings.n_users)


@pytest.mark.parametrize("values", [[1, 2, 3, 4, 5], [-2, -1, 0, 1, 2], [0, 25, 50, 75, 100]])
def test_strengths_do_not_depend_on_the_scales_labels(values):
    assert strengths(from_table([values])) == pytest.approx([0.2, 0.4, 0.6, 0.8, 1])


def test_a_single_level_has_full_strength():
    assert strengths(from_table([[0, 0]])).tolist() == [1, 1]


@given(st.lists(st.integers(0, 11), max_size=20), st.integers(0, 50))
def test_sparse_products_equal_dense_ones(rows, seed):
    ratings, rows = random_stars(12, 7, seed), np.array(rows, int)
    dense, some = ratings.matrix().toarray(), Sparse.by_user(ratings, ratings.values).take(rows)
    assert np.array_equal(some @ Sparse.by_item(ratings, ratings.values), dense[rows] @ dense.T)
    assert np.array_equal(some @ dense.T, dense[rows] @ dense.T)


def test_item_knn_sums_the_cosines_of_each_items_nearest():
    ratings = random_stars(60, 15)
    x = ratings.matrix().toarray() / 5
    cosines = cosine_similarity(x.T) - np.eye(15)
    cosines[cosines < np.sort(cosines, axis=0)[-4]] = 0
    fitted = ItemKNN(neighbours=4, shrinkage=0).learn(ratings, 0)
    np.testing.assert_allclose(fitted.score(everyone(ratings)), x @ cosines, atol=1e-5)


def test_item_knn_shrinks_a_worked_example():
    ratings = from_table([[5, 1], [2, 3], [4, np.nan]])
    fitted = ItemKNN(shrinkage=3, input="choices").learn(ratings, 0)
    assert fitted.score(np.array([2]))[0, 1] == pytest.approx(2 / (np.sqrt(3 * 2) + 3))


@pytest.mark.parametrize("shape", [(40, 12), (12, 40)], ids=["through items", "through users"])
def test_ease_is_one_ridge_regression_for_each_item(shape):
    ratings, new = random_stars(*shape), random_stars(5, shape[1], seed=1)
    x, asked = ratings.matrix().toarray() / 5, new.matrix().toarray() / 5
    penalties = np.linspace(0.5, 4, shape[1])
    expected = np.empty_like(asked)
    for item in range(shape[1]):
        scale = (np.arange(shape[1]) != item) / np.sqrt(penalties)
        ridge = Ridge(1.0, fit_intercept=False).fit(x * scale, x[:, item])
        expected[:, item] = ridge.predict(asked * scale)
    fitted = ItemWeights(new, 1.0, *regress(ratings, strengths(ratings), penalties))
    scores = fitted.score(everyone(new))
    np.testing.assert_allclose(scores[asked == 0], expected[asked == 0], atol=1e-4)


def test_ease_on_choices_ignores_the_values():
    ratings = random_stars(30, 10)
    ones = from_table(np.where(ratings.matrix().toarray() > 0, 1, np.nan))
    scores = EASE(input="choices").learn(ratings, 0).score(everyone(ratings))
    assert np.array_equal(scores, EASE().learn(ones, 0).score(everyone(ones)))
    assert not np.allclose(scores, EASE().learn(ratings, 0).score(everyone(ratings)))


def test_the_inverse_is_whole_across_blocks():
    x = np.random.default_rng(0).normal(size=(50, 600)).astype("f4")
    expected = np.linalg.inv(x.T.astype(float) @ x + 30 * np.eye(600))
    np.testing.assert_allclose(invert(x.T @ x, 30.0), expected, atol=1e-5)


def test_ease_names_a_penalty_that_is_too_small():
    with pytest.raises(ReprorecError, match="penalty is too small"):
        EASE(penalty=1e-20).learn(from_table(np.ones((4, 3))), 0)


def test_ease_refuses_only_when_both_sides_are_large():
    assert "item-knn" in EASE().refusal(Size(200_000, 30_000, 10**7, 5))
    assert not EASE().refusal(Size(200_000, 20_000, 10**7, 5))
    assert not EASE().refusal(Size(1_000, 200_000, 10**6, 5))


@pytest.mark.filterwarnings("ignore:OpenBLAS")
@pytest.mark.parametrize("kind", ["ratings", "choices"])
def test_ials_takes_the_steps_of_the_implicit_library(kind):
    from implicit.cpu.als import AlternatingLeastSquares

    ratings = random_stars(50, 30)
    model = IALS(topics=5, steps=3, penalty=2, confidence=6, input=kind)
    peer = AlternatingLeastSquares(5, 2.0, iterations=3, use_cg=False, num_threads=1)
    peer.item_factors = np.random.default_rng(7).normal(0, 0.1, (30, 5)).astype("f4")
    x = ratings.values / 5 if kind == "ratings" else np.ones(len(ratings))
    peer.fit(csr_matrix(ratings.matrix(1 + 6 * x)), show_progress=False)
    np.testing.assert_allclose(model.learn(ratings, 7).items[:, :5], peer.item_factors, atol=1e-3)
