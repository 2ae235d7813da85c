import pandas as pd
import pytest
from report.made_up import MadeUp, as_claimed

from reprorec.data.spreadsheet import write_csv
from reprorec.home import HOME
from reprorec.report import agreement, barbieri, beyond, exports, reference
from reprorec.report.manifest import Ablation


def test_every_published_row_gets_our_value(tmp_path):
    made = MadeUp(tmp_path).data("movierating").data("eachmovie").data("ml-1m").data("netflix")
    as_claimed(as_claimed(made, "movierating", "ml-1m"), "eachmovie", "netflix")
    table = exports.frame(agreement.every_value(made.run()))
    files = {
        "jin2003_tables": "mae",
        "barbieri2011_table2": "rmse",
        "barbieri2011_figures": "value",
    }
    printed = [pd.read_csv(HOME / f"reports/published/{f}.csv")[c] for f, c in files.items()]
    assert sorted(table.Published) == pytest.approx(sorted(pd.concat(printed)))
    assert list(table.Difference) == pytest.approx(list(table.Ours - table.Published))


@pytest.mark.parametrize(
    ("name", "own"), [("ml-100k", False), ("synthetic", False), ("ml-1m", True)]
)
def test_other_data_never_meets_a_published_value(tmp_path, name, own):
    run = as_claimed(MadeUp(tmp_path).data(name, own=own), name, name).run()
    assert not agreement.pairs(run)
    assert "Published" not in barbieri.table_2(run, run.data[name]).columns
    assert not any(line.published for line in barbieri.figure_2("a", run, run.data[name]).lines)


def test_other_candidates_are_not_compared_with_the_published_thousand(tmp_path):
    made = MadeUp(tmp_path).data("ml-1m", holdout={"candidates": [100], "list_length": 5})
    run = made.add("ml-1m", "ranking", "bucm", 0.5).run()
    (line,) = barbieri.figure_2("a", run, run.data["ml-1m"]).lines
    assert (len(line.points), line.published, agreement.pairs(run)) == (5, False, [])


@pytest.mark.parametrize(
    ("ours", "changed", "cause"),
    [
        (0.8700, 0.8655, ""),
        (0.9000, 0.8660, "fewer steps"),
        (0.9000, 0.8800, "unexplained"),
        (0.8760, 0.8750, "unexplained"),
    ],
)
def test_a_cause_must_land_on_the_published_value(tmp_path, ours, changed, cause):
    ablation = Ablation(kind="cause", task="rating", model="pmf", settings={}, change="fewer steps")
    made = MadeUp(tmp_path).data("ml-1m").add("ml-1m", "rating", "pmf", ours)
    made.add("ml-1m", "rating", "few", changed, 1, experiment="ablation", ablation=ablation)
    (pair,) = agreement.pairs(made.run())
    assert (pair.theirs.value, pair.cause) == (0.8655, cause)


def test_a_tuned_model_stands_by_its_papers_settings_with_its_first_repeat(tmp_path):
    made = MadeUp(tmp_path).data("ml-1m").add("ml-1m", "rating", "bucm", 0.93)
    tuned = {"experiment": "beyond", "tuned": True}
    made.add("ml-1m", "rating", "bucm-for-ratings", 0.88, drift=0.02, **tuned)
    run = made.add("ml-1m", "rating", "pmf", 0.9).run()
    table = exports.frame(beyond.table("rating", run, run.data["ml-1m"]))
    assert list(table.Settings) == ["tuned", "paper's", "paper's"]
    assert list(table.RMSE) == pytest.approx([0.89, 0.93, 0.9])
    assert table["First repeat"][0] == pytest.approx(0.88)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "1 of 1 means"),
        ({"rmse": 0.91}, "1 of 1 means"),
        ({"rmse": 0.95}, "0 of 1 means"),
        ({"ratings": 4000}, "no result with the same"),
        ({"preset": "quick"}, "no result with the same"),
        ({"settings": {"steps": 3}}, "no result with the same"),
    ],
)
def test_the_reference_run_is_compared_like_with_like(tmp_path, monkeypatch, change, expected):
    def run(folder, rmse=0.9, ratings=5000, preset="default", settings=None):
        made = MadeUp(folder, preset=preset).data("=NA", ratings=ratings)
        return made.add("=NA", "rating", "pmf", rmse, drift=0.002, settings=settings or {}).run()

    monkeypatch.setattr(reference, "REFERENCE", tmp_path / "summary.csv")
    write_csv(reference.summary(run(tmp_path / "old")), reference.REFERENCE)
    new = run(tmp_path / "new", **change)
    assert expected in reference.sentence(new)
    assert len(reference.table(new).rows) == ("of 1" in expected)
