import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprorec.data.reader import read_predictions
from reprorec.data.spreadsheet import write_csv
from reprorec.errors import ReprorecError


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", "+x", "-x", "@x", " =1", "'=1", "'tis", "a=1", -4, None]
    frame = pd.DataFrame({"=name": texts, "value": -1.5})
    write_csv(frame, tmp_path / "out.csv")
    expected = ["'=1+1", "'+x", "'-x", "'@x", "' =1", "''=1", "'tis", "a=1", "-4", ""]
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines == ["'=name,value"] + [f"{text},-1.5" for text in expected]
    assert frame["=name"].tolist() == texts


def test_a_semicolon_cannot_start_a_formula(tmp_path):
    write_csv(pd.DataFrame({"id": ["a;=1"], "value": [2]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == '"a;=1",2'


IDS = st.text("=+-@'\",; \t07aé<%", min_size=1, max_size=5).filter(lambda id_: id_ == id_.strip())


@given(st.lists(st.tuples(IDS, IDS), min_size=1, max_size=6, unique=True))
def test_ids_survive_another_program(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("trip")
    write_csv(pd.DataFrame(pairs, columns=["user", "item"]), folder / "test.csv")
    with (folder / "test.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    with (folder / "back.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[*header, "score"], *([*row, -0.5] for row in rows)])
    back = read_predictions(folder / "back.csv")
    assert back.to_numpy().tolist() == [[*pair, -0.5] for pair in pairs]


def test_predictions_as_r_writes_them(tmp_path):
    (tmp_path / "p.csv").write_text(
        '"";"Item";"User";"Prediction";"repeat";"given";"train_users";"rating"\n'
        '"1";"007";"NA";3,5;0;5;;4\n"2";"007";"NA";1e-1;1;;;4\n'
    )
    frame = read_predictions(tmp_path / "p.csv")
    assert frame.to_dict("list") == {
        "user": ["NA", "NA"],
        "item": ["007", "007"],
        "prediction": [3.5, 0.1],
        "repeat": [0, 1],
        "given": [5, None],
    }


def test_predictions_and_scores_may_have_rows_of_their_own_and_gaps(tmp_path):
    (tmp_path / "p.csv").write_text("user,item,prediction,score\n1,2,3,\n1,3,NA,\n1,2,,9\n1,4,,8\n")
    rows = read_predictions(tmp_path / "p.csv").fillna(0).to_numpy().tolist()
    assert rows == [["1", "2", 3, 9], ["1", "3", 0, 0], ["1", "4", 0, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3\n", "needs a header"),
        ("user,item,rating\n1,2,3\n", "it has 'user', 'item', 'rating'"),
        ("user,item,score\n", "no predictions"),
        ("user,item,score\n1,2,3\n1,3,NaN\n", "line 3: the score 'NaN'"),
        ("user,item,score\n1,2,3\n\n1,3,\n", "line 4: no score"),
        ("user,item,score,repeat\n1,2,3,0.5\n", "line 2: repeat must be a whole"),
        ("user,item,score\n1,2,3\n1,2,3\n1,2,4\n", "line 4: a second, different value"),
    ],
)
def test_bad_predictions(tmp_path, text, message):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(ReprorecError, match=message):
        read_predictions(tmp_path / "p.csv")
