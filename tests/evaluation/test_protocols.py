from dataclasses import replace

import numpy as np
import pytest
from helpers import ratings_of, small
from hypothesis import given
from hypothesis import strategies as st

from reprorec import PCC, GivenN, Holdout, ItemAvg, Model, ReprorecError, TopPop, evaluate
from reprorec.evaluation import given_n, holdout

SEEDS = st.integers(0, 10**6)


def pairs(ratings):
    return set(zip(ratings.users.tolist(), ratings.items.tolist(), strict=True))


def timed(seed):
    data = small(seed, users=30, items=20, ratings=150)
    return replace(data, times=np.random.default_rng(seed).integers(40, size=len(data)))


@given(SEEDS, st.sampled_from(["random", "time", "leave-one-out", "leave-last-out"]))
def test_a_holdout_split_is_a_partition_with_the_stated_property(seed, split):
    data, protocol = timed(seed), Holdout(split=split)
    train, test = protocol.parts(data, protocol.draw(data, seed, "data", 0))
    assert pairs(train) | pairs(test) == pairs(data)
    assert not pairs(train) & pairs(test)
    if split == "random":
        assert len(test) == 30
    elif split == "time":
        assert train.times.max() < test.times.min()
        assert 15 <= len(test) <= 30
    else:
        assert test.user_counts.tolist() == (data.user_counts > 1).tolist()
    if split == "leave-last-out":
        for user, time in zip(test.users, test.times, strict=True):
            assert time == data.times[data.users == user].max()


def test_a_split_depends_on_seed_name_and_repeat_alone():
    keys = [(0, "a", 0), (0, "a", 0), (1, "a", 0), (0, "b", 0), (0, "a", 1)]
    masks = [Holdout().draw(small(), *key)["test"].tobytes() for key in keys]
    assert masks[0] == masks[1]
    assert len(set(masks)) == 4


def test_a_split_by_time_needs_times():
    with pytest.raises(ReprorecError, match="needs a time column"):
        Holdout(split="time").draw(small(), 0, "data", 0)


@given(SEEDS, st.booleans())
def test_given_sets_are_nested_and_users_are_on_one_side(seed, shuffle):
    data, protocol = small(seed), GivenN(shuffle=shuffle, users=40, min_ratings=8)
    split = protocol.draw(data, seed, "data", 0)
    train = protocol.training(data, split, 15)
    assert np.count_nonzero(train.user_counts) == 15
    assert shuffle or set(train.users) == set(np.flatnonzero(data.user_counts >= 8)[:15])
    shown = {}
    for n in (5, 10, 20):
        shown[n], hidden = protocol.testing(data, split, 15, n)
        testers = {user for user in split["users"][15:] if data.user_counts[user] > n}
        assert set(hidden.users) == testers
        assert not testers & set(train.users)
        assert set(shown[n].user_counts[list(testers)]) <= {n}
        assert pairs(shown[n]) ^ pairs(hidden) == {p for p in pairs(data) if p[0] in testers}
    for fewer, more in ((5, 10), (10, 20)):
        assert {p for p in pairs(shown[fewer]) if shown[more].user_counts[p[0]]} <= pairs(
            shown[more]
        )


def test_settings_fit_themselves_to_the_data_and_say_what_is_left_out():
    data = small(items=18, ratings=600)
    fitted, reasons = GivenN().fitted_to(data)
    assert (fitted.train_users, fitted.given) == ((12, 24), (5, 10))
    assert reasons == ["20 given items are left out: nobody has more than 20 ratings."]
    results = evaluate(PCC(), data, GivenN(train_users=(10, 100), given=(5,), repeats=1))
    assert set(results.train_users) == {10}
    assert results.attrs["left_out"] == [
        "100 training users are left out: only 60 users take part."
    ]
    with pytest.raises(ReprorecError, match="nobody has more than 50"):
        evaluate(PCC(), data, GivenN(given=(50,)))
    with pytest.raises(ReprorecError, match="predicts no ratings"):
        evaluate(TopPop(), data, GivenN())


class Constant(Model):
    value: float | None = 2.5

    def learn(self, train, seed):
        return self

    def predict(self, users, items):
        return np.full(len(users), np.nan if self.value is None else self.value)


def test_the_three_errors_of_a_worked_example():
    rows = [(0, 0, 1), (0, 1, 2), (0, 2, 3), (1, 0, 4), (1, 1, 5), (2, 0, 4), (2, 1, 2), (2, 3, 1)]
    split = {
        "users": np.arange(3),
        "rows": np.arange(8),
        "turns": np.array([0, 1, 2, 0, 1, 0, 1, 2]),
    }
    protocol = GivenN(train_users=(1,), given=(1,))
    (found,) = given_n.run(Constant(), ratings_of(rows), protocol, split, 0)
    assert found.value("mae") == (2.5 + (0.5 + 1.5) / 2) / 2
    assert found.value("mae_pooled") == (2.5 + 0.5 + 1.5) / 3
    assert found.value("mae_rounded") == (2 + (1 + 2) / 2) / 2  # 2.5 rounds up.
    assert found.value("cold_ratings") == 1


def test_unseen_users_and_items_get_the_fallback_and_predictions_are_clipped():
    rows = [(0, 0, 1), (0, 1, 2), (0, 2, 5), (1, 0, 3), (1, 1, 4), (2, 1, 5), (2, 3, 1)]
    data = ratings_of(rows)
    train, test = Holdout.parts(data, {"test": np.array([0, 0, 1, 0, 1, 1, 1], bool)})
    found = holdout.measure(Constant(value=9), train, test, Holdout(), 0)
    errors = [5 - 1.5, 4 - 5, 5 - 2, 1 - 2]  # user's mean, clipped, item's mean, overall mean
    assert found.value("rmse") == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert found.value("cold_ratings") == 3


def test_errors_on_a_continuous_scale_are_on_the_original_values():
    random = np.random.default_rng(0)
    data = ratings_of(
        [(u, i, round(random.uniform(-10, 10), 2)) for u in range(20) for i in range(9)]
    )
    train, test = Holdout.parts(data, Holdout().draw(data, 0, "data", 0))
    expected = np.sqrt(np.mean((train.item_means[test.items] - test.values) ** 2))
    results = evaluate(ItemAvg(), data, Holdout(repeats=1))
    assert data.scale.binned
    assert results.value[results.metric == "rmse"].item() == pytest.approx(expected)


@pytest.mark.parametrize("protocol", [Holdout(), GivenN()], ids=["holdout", "given-n"])
def test_a_model_that_returns_nan_fails(protocol):
    with pytest.raises(ReprorecError, match="NaN or infinite"):
        evaluate(Constant(value=None), small(), protocol)


class Careless:
    """Answers as `ItemAvg` does, and then overwrites whatever it was given."""

    def __init__(self, means):
        self.means = means

    def predict(self, users, items):
        answer = self.means[items]
        users[:] = items[:] = 0
        return answer

    def score(self, users):
        users[:] = 0
        return np.tile(self.means, (len(users), 1))

    def fold_in(self, given):
        given.user_counts[:] = 0
        return self


class InPlace(Model):
    def learn(self, train, seed):
        fitted = Careless(train.item_means.copy())
        train.values[:] = train.items[:] = train.item_counts[:] = 0
        return fitted


@pytest.mark.parametrize("protocol", [Holdout(repeats=1), GivenN(repeats=1)])
def test_a_model_that_changes_its_inputs_changes_no_measurement(protocol):
    found, expected = (
        evaluate(model, small(), protocol).query("metric != 'fit_seconds'").value
        for model in (InPlace(), ItemAvg())
    )
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_fit_leaves_the_callers_ratings_as_they_were():
    ratings = small()
    InPlace().fit(ratings)
    assert ratings.to_frame().equals(small().to_frame())


@pytest.mark.parametrize(
    "arguments", [(ItemAvg, small()), (ItemAvg(), small().to_frame()), (ItemAvg(), small(), "time")]
)
def test_evaluate_says_what_it_takes(arguments):
    with pytest.raises(TypeError, match="evaluate takes"):
        evaluate(*arguments)
