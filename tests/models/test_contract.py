"""What every registered model must do."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import cheap, ratings_of, small

from reprorec import GivenN, Holdout, ReprorecError, Synthetic, evaluate, load
from reprorec.evaluation import given_n, holdout
from reprorec.models import inference
from reprorec.models.registry import MODELS
from reprorec.runtime import running

pytestmark = pytest.mark.parametrize("name", MODELS)
DATA = small()


def answers(model):
    """All that a fitted model says about some users."""
    users = model.train.user_ids[:8]
    said = [model.recommend(user, 10) for user in users]
    said.append(model.recommend(ratings={model.train.item_ids[1]: model.train.scale.high}))
    if hasattr(model.fitted, "predict"):
        said.append(model.predict(users, model.train.item_ids[: len(users)]).tolist())
    return said


def test_settings_are_frozen_and_checked(name):
    model = cheap(name)
    assert set(model.search) <= set(type(model).model_fields)
    assert type(model).parse(model.model_dump(mode="json")) == model
    assert hash(model) == hash(cheap(name))
    with pytest.raises(ReprorecError, match="unknown key 'topcs'"):
        model.parse({"topcs": 3})


def test_recommendations_are_distinct_unseen_ids(name):
    model, frame = cheap(name).fit(DATA), DATA.to_frame()
    for user, rated in list(frame.groupby("user").item)[:10]:
        assert sorted(model.recommend(user, 1000)) == sorted(set(DATA.item_ids) - set(rated))
        assert model.recommend(user, 3) == model.recommend(user, 1000)[:3]
    new = {"3": 5, "7": 1}
    assert sorted(model.recommend(ratings=new, n=99)) == sorted(set(DATA.item_ids) - set(new))


def test_a_new_users_list_follows_the_folded_in_model(name):
    model, user = cheap(name).fit(DATA), DATA.select(DATA.users == 3).compact_users()
    with running():
        folded = inference.fold_in(model.model, model.fitted, DATA, user, 0)
        first, items = np.zeros(DATA.n_items, np.int32), np.arange(DATA.n_items, dtype=np.int32)
        has_score = hasattr(folded, "score")
        scores = folded.score(first[:1])[0] if has_score else folded.predict(first, items)
    by_id = dict(zip(DATA.item_ids, scores, strict=True))
    rated = dict(zip(DATA.item_ids[user.items], user.values, strict=True))
    listed = [by_id[item] for item in model.recommend(ratings=rated, n=99)]
    assert np.diff(listed).max() < 1e-6


def test_a_saved_model_answers_the_same(name, tmp_path):
    model = cheap(name).fit(DATA, seed=3)
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert loaded.model == model.model
    assert answers(loaded) == answers(model)


def test_threads_change_nothing(name):
    """The data is large enough for the work to be divided."""
    data = Synthetic(users=2500, items=250, ratings=210_000).generate(0)
    protocol = Holdout(candidates=(100,))
    train, test = protocol.parts(data, protocol.draw(data, 0, "data", 0))
    model = cheap(name)
    ranks = name in ("bucm", "ease", "top-pop")
    if name == "choice-median":  # It is meant for few training users.
        train, test = (part.select(part.users < 300) for part in (train, test))
    results = []
    for threads in (1, 3):
        with running(threads=threads):
            fitted = model.learn(train, 1)
            scores = (
                fitted.score(np.arange(9, dtype=np.int32)) if hasattr(fitted, "score") else None
            )
            rows = holdout.measure(fitted, train, test, protocol, 2, ranks).rows
            results.append((rows, np.asarray(scores).tolist()))
    assert results[0] == results[1]


class Crash(Exception):
    pass


def test_a_fit_resumes_from_its_checkpoint_to_the_same_model(name, tmp_path):
    model, steps = cheap(name), []
    with running(progress=lambda step, _: steps.append(step)):
        undisturbed = answers(model.fit(DATA))
    if not steps:
        return  # It has no loop.
    left = iter(range(len(steps) - 2))

    def crash_near_the_end(*_):
        if next(left, None) is None:
            raise Crash

    saving = {"checkpoints": tmp_path, "checkpoint_seconds": 0}
    with pytest.raises(Crash), running(**saving, progress=crash_near_the_end):
        model.fit(DATA)
    resumed_steps = []
    with running(**saving, progress=lambda step, _: resumed_steps.append(step)):
        resumed = model.fit(DATA)
    assert len(resumed_steps) < len(steps) / 2
    assert answers(resumed) == undisturbed


def test_hidden_ratings_change_no_prediction(name, monkeypatch):
    said = []

    def spy(function):
        original = getattr(inference, function)
        monkeypatch.setattr(inference, function, lambda *a: said.append(original(*a)) or said[-1])

    spy("finished")
    protocols = (Holdout(repeats=1), GivenN(train_users=(30,), given=(5,), repeats=1))
    splits = [protocol.draw(DATA, 0, "data", 0) for protocol in protocols]
    hidden = np.zeros(len(DATA), bool)
    hidden[splits[1]["rows"][splits[1]["turns"] >= 5]] = True
    hidden &= np.isin(DATA.users, splits[1]["users"][30:])

    def everything_said(change):
        said.clear()
        flipped = replace(
            DATA, values=np.where(splits[0]["test"] & change, 6 - DATA.values, DATA.values)
        )
        train, test = protocols[0].parts(flipped, protocols[0].draw(flipped, 0, "data", 0))
        measured = holdout.run(cheap(name), train, test, protocols[0], 0, 0)[1]
        flipped = replace(DATA, values=np.where(hidden & change, 6 - DATA.values, DATA.values))
        split = protocols[1].draw(flipped, 0, "data", 0)
        list(given_n.run(cheap(name), flipped, protocols[1], split, 0))
        return [array.tolist() for array in (*said, measured.lists)], measured.rows[:-1]

    (before, scores_before), (after, scores_after) = everything_said(False), everything_said(True)
    assert before == after
    assert scores_before != scores_after


SCALES = {
    "half stars": lambda v, r: v - 0.5 * r.integers(2, size=len(v)),
    "zero and negative": lambda v, r: v - 3,
    "gaps": lambda v, r: v**2,
    "continuous": lambda v, r: (4 * v - 12 + r.uniform(-2, 2, len(v))).round(2),
    "clicks": lambda v, r: np.ones(len(v)),
}


@pytest.mark.parametrize("scale", SCALES)
def test_any_scale_with_unseen_users_and_items_gives_numbers(name, scale):
    frame = small(users=40, items=30, ratings=400).to_frame()
    frame["rating"] = SCALES[scale](frame.rating.to_numpy(), np.random.default_rng(0))
    loners = [(f"u{n}", f"i{n}", frame.rating[0]) for n in range(12)]
    data = ratings_of([*frame.itertuples(index=False), *loners])
    results = evaluate(cheap(name), data, Holdout(repeats=1, test_share=0.4))
    assert np.isfinite(results.value).all()
    assert results.value[results.metric == "cold_ratings"].item() > 0
    assert "us_recall" in set(results.metric)
    assert scale != "clicks" or "rmse" not in set(results.metric)


def test_three_users_and_three_items(name):
    data = ratings_of([(1, 1, 5), (1, 2, 3), (2, 2, 1), (3, 3, 3), (3, 1, 3)])
    assert cheap(name).fit(data).recommend(1) == [3]
