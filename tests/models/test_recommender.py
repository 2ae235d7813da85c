import json
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import cheap, ratings_of, small

from reprorec import (
    BUCM,
    EASE,
    LDA,
    ItemAvg,
    Model,
    ReprorecError,
    Synthetic,
    load,
    read_ratings,
    storage,
)
from reprorec.models.base import Size

DATA = ratings_of([("007", "a", 1), ("007", "b", 2), ("7", "a", 5), (10**12, "c", 4)])
STORED = Path(__file__).with_name("format-1")


def test_ids_are_the_users_own_and_strangers_get_the_fallback():
    model = ItemAvg().fit(DATA)
    assert model.recommend("007") == ["c"]
    assert model.recommend(7) == ["c", "b"]
    found = model.predict([10**12, "007", "who", "who"], ["a", "what", "b", "what"])
    assert found.tolist() == [3, 1.5, 2, 3]
    assert model.predict("7", ["a", "b"]).tolist() == [3, 2]


def test_ids_that_pandas_made_floats_still_match():
    frame = pd.DataFrame({"user": [1, 1, 2], "item": [10, 20, 10], "rating": [1.5, 2, 4.5]})
    model = ItemAvg().fit(read_ratings(frame))
    assert model.predict(*frame.to_numpy().T[:2]).tolist() == [3, 2, 3]
    assert model.recommend(frame.iloc[2].user) == model.recommend(ratings={10.0: 2}) == [20]
    assert model.predict(1, [10.5, np.nan, "10.0"]).tolist() == [1.75] * 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.recommend("who"), "unknown user 'who'"),
        (lambda m: m.recommend(), "either a user or"),
        (lambda m: m.recommend("7", n=0), "at least 1"),
        (lambda m: m.recommend(ratings={"what": 3}), "unknown item 'what'"),
        (lambda m: m.recommend(ratings={"a": 9}), "outside 1 to 5"),
        (lambda m: m.recommend(ratings={}), "at least one rating"),
        (lambda m: m.predict([1, 2], [1, 2, 3]), "2 users and 3 items"),
        (lambda m: m.predict(1e19, "a"), "is a float"),
        (lambda m: LDA(sweeps=2).fit(DATA).predict("7", "a"), "predicts no ratings"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises(ReprorecError, match=message):
        call(ItemAvg().fit(DATA))


def test_a_damaged_or_newer_or_foreign_file_is_refused(tmp_path, monkeypatch):
    path, model = tmp_path / "model.npz", BUCM(topics=3, sweeps=4).fit(small())
    model.save(path)
    whole = path.read_bytes()
    inside = whole.index(model.fitted.theta.tobytes()) + 9
    flipped = whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :]
    for content in (whole[: len(whole) // 2], flipped, b"", b"user,item"):
        path.write_bytes(content)
        with pytest.raises(ReprorecError, match="is damaged"):
            load(path)
    DATA.save(path)
    with pytest.raises(ReprorecError, match="ratings file, not a model"):
        load(path)
    with monkeypatch.context() as later:
        later.setattr(storage, "FORMAT", storage.FORMAT + 1)
        model.save(path)
    with pytest.raises(ReprorecError, match="upgrade reprorec"):
        load(path)


def test_models_stored_in_format_1_still_answer_the_same():
    """The files hold models of generated ratings, and never change."""
    expected = json.loads((STORED / "answers.json").read_text())
    assert len(expected) > 10
    for name, answers in expected.items():
        model = load(STORED / f"{name}.npz")
        scores = model.fitted.score(np.array([0], np.int32))[0] if "scores" in answers else []
        np.testing.assert_allclose(scores, answers.get("scores", []), rtol=1e-4, atol=1e-6)
        ratings = model.predict("1", model.train.item_ids) if "ratings" in answers else []
        np.testing.assert_allclose(ratings, answers.get("ratings", []), rtol=1e-4)
        assert len(model.recommend(ratings={"1": 5}, n=3)) == 3


@dataclass
class Means:
    values: np.ndarray

    def predict(self, users, items):
        return self.values[users] + items / 100


class Own(Model):
    def learn(self, train, seed):
        return Means(train.user_means)


def test_an_own_model_folds_in_by_learning_again_and_loads_with_its_classes(tmp_path):
    model = Own().fit(DATA)
    assert model.recommend(ratings={"b": 2}) == ["c", "a"]
    model.save(tmp_path / "own.npz")
    with pytest.raises(ReprorecError, match="pass that class"):
        load(tmp_path / "own.npz")
    assert load(tmp_path / "own.npz", [Own, Means]).predict("007", "c").tolist() == [1.52]


@dataclass
class Shifted(Means):
    def __post_init__(self):
        self.values = self.values + 1


class Shifts(Model):
    def learn(self, train, seed):
        return Shifted(train.user_means)


def test_loading_does_not_run_post_init_again(tmp_path):
    Shifts().fit(DATA).save(tmp_path / "own.npz")
    assert load(tmp_path / "own.npz", [Shifts, Shifted]).predict("007", "c").tolist() == [2.52]


class Adapts(Model):
    def learn(self, train, seed):
        return Adapting(train.user_means)


class Adapting(Means):
    def fold_in(self, given):
        self.values = given.user_means
        return self


def test_folding_in_leaves_the_model_as_it_was():
    model = Adapts().fit(DATA)
    model.recommend(ratings={"b": 5})
    assert model.predict("007", "c").tolist() == [1.52]


def test_a_dense_model_states_its_limit():
    assert EASE().refusal(Size(200_000, 3_000, 10**7, 5)) == ""
    assert any(map(str.isdigit, EASE().refusal(Size(200_000, 200_000, 10**7, 5))))


@pytest.mark.parametrize("name", ["pcc", "pd", "decoupled", "bucm", "pmf", "ease"])
def test_memory_follows_the_ratings_with_200_000_users(name):
    data = Synthetic(users=200_000, items=2_000, ratings=400_000).generate(0)
    model = cheap(name)
    tracemalloc.start()
    fitted = model.fit(data, threads=1)
    assert len(fitted.recommend("5")) == 10
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.n_users * data.n_items  # Less than one byte for each pair.
