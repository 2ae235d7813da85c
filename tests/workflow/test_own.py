"""A user's data and models, through the workflow."""

import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import measurements, small, snakemake

from reprorec.home import HOME

NAME = "my <b>films</b> & 50% $x_1$"


def item_means(folder, train, test, **columns):
    """What a program in another language would do with the exported files."""
    train, test = (
        pd.read_csv(folder / name, dtype={"user": str, "item": str}) for name in (train, test)
    )
    means = train.groupby("item").rating.mean()
    pairs = test[["user", "item"]]
    if not columns.get("given"):
        pairs = pairs[["user"]].drop_duplicates().merge(means.index.to_frame(index=False), "cross")
        pairs = pairs.merge(train, "left").query("rating.isna()")[["user", "item"]]
    values = pairs.item.map(means).fillna(train.rating.mean())
    return pairs.assign(prediction=values, score=values, **columns)


def test_a_file_of_predictions_is_judged_like_the_same_model_in_python(tmp_path):
    frame = small().to_frame()
    frame.assign(user="=" + frame.user, item="0" + frame.item).to_csv(
        tmp_path / "a b.csv", index=False
    )
    protocol = {"train_users": [30], "given": [5]}
    config = {
        "datasets": None,
        "own_data": {NAME: {"path": "a b.csv", "given_n": protocol}},
        "design": {"given_n": ["item-avg"], "rating": {"item-avg": None}},
        "models": ["item-avg"],
    }
    snakemake(tmp_path, "export_splits", **config)
    (exported,) = (tmp_path / "exports").iterdir()
    assert "\n=" not in (exported / "holdout/repeat-0/train.csv").read_text()
    rows = [
        item_means(exported / f"holdout/repeat-{n}", "train.csv", "test.csv", repeat=n)
        for n in (0, 1)
    ]
    for n in (0, 1):
        folder = exported / f"given-n/repeat-{n}/users-30"
        rows.append(
            item_means(folder, "train.csv", "hidden-5.csv", repeat=n, train_users=30, given=5)
        )
    pd.concat(rows).to_csv(tmp_path / "theirs.csv", index=False)

    config["own_models"] = {"theirs": {"predictions": {NAME: "theirs.csv"}}}
    config["models"].append("theirs")
    snakemake(tmp_path, "all", "export_results", **config)
    results = measurements(tmp_path)
    ours, theirs = (results[results.model == name] for name in ("item-avg", "theirs"))
    assert {"mae", "rmse", "us_recall"} <= set(theirs.metric)
    np.testing.assert_allclose(ours.value.astype(float), theirs.value.astype(float), atol=1e-9)

    users = pd.read_csv(exported / "users/given-n/theirs.csv")
    mae = theirs.value[theirs.metric == "mae"].astype(float).tolist()
    assert users.groupby("repeat").mae.mean().tolist() == pytest.approx(mae)
    lists = pd.read_csv(exported / "lists/holdout/item-avg.csv", dtype=str).query("repeat == '0'")
    assert lists.item.str.startswith("0").all()
    assert lists.merge(pd.read_csv(exported / "holdout/repeat-0/train.csv", dtype=str)).empty

    # Under another seed, this file has learnt from test ratings.
    assert "other splits" in snakemake(tmp_path, fails=True, seed=1, **config).splitlines()[-1]

    pd.concat(rows)[40:].to_csv(tmp_path / "theirs.csv", index=False)
    assert "no prediction for" in snakemake(tmp_path, fails=True, **config).splitlines()[-1]


def test_own_files_clicks_and_the_example_models_run_side_by_side(tmp_path):
    pytest.importorskip("implicit")
    frame = small().to_frame()
    frame[frame.index % 4 > 0].to_csv(tmp_path / "train.csv", index=False)
    frame[::4].to_parquet(tmp_path / "test.parquet")
    frame[["user", "item"]].to_csv(tmp_path / "clicks.csv.gz", index=False)
    shutil.copytree(HOME / "examples", tmp_path / "my models")
    snakemake(
        tmp_path,
        datasets=None,
        models=["mine", "bpr"],
        own_data={
            "pair": {"path": "train.csv", "test": "test.parquet"},
            2024: {"path": "clicks.csv.gz"},
        },
        own_models={
            "mine": {"class": "my models/shrunk_mean.py:ShrunkMean", "settings": {"strength": 0.5}},
            "bpr": {"class": "my models/implicit_bpr.py:BPR", "settings": {"steps": 5}},
        },
    )
    results = measurements(tmp_path)
    has = set(zip(results.dataset, results.model, results.metric, strict=True))
    assert {("pair", "mine", "mae"), ("pair", "bpr", "recall"), ("2024", "mine", "recall")} <= has
    assert not has & {("2024", "mine", "rmse"), ("2024", "mine", "mae"), ("pair", "bpr", "mae")}

    train, test = frame[frame.index % 4 > 0], frame[::4]
    by_item = train.groupby("item").rating
    predicted = test.item.map((by_item.sum() + 0.5 * train.rating.mean()) / (by_item.size() + 0.5))
    rmse = results.query("dataset == 'pair' and metric == 'rmse'").value.astype(float).item()
    assert rmse == pytest.approx(np.sqrt(((predicted - test.rating) ** 2).mean()))
    assert len((HOME / "examples" / "shrunk_mean.py").read_text().splitlines()) < 30


@pytest.mark.parametrize("changed", [0.5, 1])
def test_test_users_that_training_lacks_are_said_or_refused(tmp_path, changed):
    frame = small().to_frame()
    test = frame[::4].copy()
    test.loc[test.user.astype(int) <= 60 * changed, "user"] += ".0"
    frame[frame.index % 4 > 0].to_csv(tmp_path / "train.csv", index=False)
    test.to_csv(tmp_path / "test.csv", index=False)
    own = {"films": {"path": "train.csv", "test": "test.csv", "given_n": None}}
    output = snakemake(tmp_path, fails=changed == 1, datasets=None, own_data=own)
    if changed == 1:
        assert "1 is not 1.0" in output.splitlines()[-1]
        return
    warning = f"films: {test.user.str.endswith('.0').mean():.0%} of the test ratings"
    first_screen, rest = (tmp_path / "reports" / "report.html").read_text().split("</header>")
    assert warning in output
    assert warning in first_screen
    for note in ("`given_n` is left out", "pcc did not run", "split is `files`"):
        assert note in rest
