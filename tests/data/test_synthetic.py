import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from reprorec.data import synthetic
from reprorec.data.synthetic import Synthetic
from reprorec.errors import ReprorecError


@given(
    st.integers(1, 40), st.integers(1, 90), st.floats(0, 1), st.integers(1, 7), st.integers(0, 9)
)
def test_any_size_gives_exactly_the_ratings_asked_for(users, items, fill, communities, seed):
    count = users + int(fill**3 * users * (items - 1))
    spec = Synthetic(users=users, items=items, ratings=count, communities=communities)
    ratings = spec.generate(seed)
    assert (len(ratings), ratings.n_users, ratings.n_items) == (count, users, items)
    assert (np.diff(ratings.users * items + ratings.items) > 0).all()
    assert ratings.user_counts.min() >= 1
    assert set(ratings.values) <= {1, 2, 3, 4, 5}


def test_the_seed_decides_the_ratings_and_they_are_labelled():
    first, again, other = (Synthetic().generate(seed) for seed in (1, 1, 2))
    assert first.to_frame().equals(again.to_frame())
    assert not first.to_frame().equals(other.to_frame())
    assert "Synthetic" in first.about.stand_in
    assert first.about.titles["12"] == "Item 12"


def test_communities_habits_and_long_tails_are_planted_across_blocks(monkeypatch):
    monkeypatch.setattr(synthetic, "BLOCK", 7000)
    ratings, planted = Synthetic().generate(0), Synthetic().planted_communities(0)
    picks = normalize(ratings.matrix(np.ones(len(ratings))).toarray())
    found = KMeans(5, n_init=5, random_state=0).fit_predict(picks)
    assert adjusted_rand_score(planted, found) > 0.8

    frame = ratings.to_frame().assign(community=planted[ratings.users])

    def left(*keys):
        return (frame.rating - frame.groupby(list(keys)).rating.transform("mean")).var()

    assert left("item", "community") < 0.75 * left("item")
    assert left("user") < 0.92 * frame.rating.var()
    for counts in (ratings.user_counts, ratings.item_counts):
        assert counts.max() > 4 * np.median(counts)


def test_more_ratings_than_pairs_are_refused():
    with pytest.raises(ReprorecError, match="users x items"):
        Synthetic.parse({"users": 10, "items": 10})
