import bz2
import csv
import gzip
import io
import json
import lzma
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from reprorec.data import text as text_module
from reprorec.data.own import OwnData
from reprorec.data.ratings import Ratings
from reprorec.data.reader import describe, read_own, read_ratings
from reprorec.errors import ReprorecError

CLEAN = "1,20,3.5\n2,10,4\n2,20,0\n"
TRIPLES = [("1", "20", 3.5), ("2", "10", 4), ("2", "20", 0)]


@pytest.fixture
def save(tmp_path):
    def save(content, name="r <b> =1+1 %&_$'.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def triples(ratings):
    return list(ratings.to_frame().iloc[:, :3].itertuples(index=False, name=None))


@pytest.mark.parametrize("separator", [",", "\t", ";", "::", "|", " ", "   ", ", ", " \t", ",\t"])
@pytest.mark.parametrize(
    "top",
    [
        "",
        "user,item,rating\n",
        "\ufeffUserID,MovieID,Rating\n",
        "My film ratings of March 2024\n\nuser,item,rating\n",
        "User ratings\nuser,item,rating\n\n",
        "Ratings export 2024 (final)\n",
        "# ratings\n",
    ],
)
def test_separators_headers_and_titles(save, separator, top):
    text = (top + CLEAN).replace(",", separator)
    assert triples(read_ratings(save(text))) == TRIPLES
    assert triples(read_ratings(save(text.replace("\n", "\r\n\r\n").rstrip()))) == TRIPLES


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n,,\n  \n"),
        "Ratings,,\n,,\n" + CLEAN,
        "Ratings, March 2024\n" + CLEAN,
        "Exported,2024-03-01,\n" + CLEAN,
        "user,item,rating\n" + CLEAN.replace("\n", ",\n"),
        "user,item,rating\n1,20,3.5\n\ufeffuser,item,rating\n2,10,4\n2,20,0\n",
        "sep=;\nuser;item;rating\n1;20;3,5\n2;10;4\n2;20;-0\n",
        "1;20;3,5\n2;10;4,0\n2;20;0,0\n",
        "1 20 3,5\n2 10 4,0\n2 20 0,0\n",
        "  1  20\t3.5 \n  2  10\t4\n  2  20\t0\n",
        "# user item rating\n1 20 3.5\n2 10 4\n2 20 0\n",
        '"1","20","3,5"\n"2", "10", "4"\n"2","20","0"\n',
        '"user" "item" "rating"\n"1" "1" 20 3.5\n"2" "2" 10 4\n"3" "2" 20 0\n',
        ",rating,Title, Movie ID ,username,USER_ID\n0,3.5,A,20,x,1\n1,4,B,10,y,2\n2,0,A,20,y,2",
        "user_id:token\titem_id:token\trating:float\n" + CLEAN.replace(",", "\t"),
        "User-ID;ISBN;Book-Rating\n" + CLEAN.replace(",", ";"),
        "reviewerID,asin,overall\n" + CLEAN,
        'user,item,stars,text\n1,20,3.5,"a,\n""b"""\n2,10,4\n2,20,0,12" single\n',
        'user\titem\tstars\ttext\n1\t20\t3.5\t"open\n2\t10\t4\t"Al" Y\n2\t20\t0\tx\n',
    ],
)
def test_files_as_they_are_saved(save, text):
    assert triples(read_ratings(save(text))) == TRIPLES


def zipped(data, names=("r.csv",)):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("GZ", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)],
)
def test_compressed_whole_and_cut_off(save, suffix, pack):
    packed = pack(CLEAN.encode())
    assert triples(read_ratings(save(packed, f"r.csv.{suffix}"))) == TRIPLES
    with pytest.raises(ReprorecError, match="cut off"):
        read_ratings(save(packed[:-6], f"r.csv.{suffix}"))


def test_ids_are_text_as_typed(save, tmp_path):
    ids = ["007", "7", "7.0", "NA", "null", "1e5", "034545104X", "1" * 19 + "2", "1" * 20, "Zoë"]
    ids += ["<script>", "=1+1", "50% & $_", "O'Neil"]
    ratings = read_ratings(save("".join(f"{id_},{id_},1\n" for id_ in ids)))
    assert triples(ratings) == [(id_, id_, 1) for id_ in sorted(ids)]
    ratings.save(tmp_path / "r.npz")
    assert triples(Ratings.load(tmp_path / "r.npz")) == triples(ratings)


@pytest.mark.parametrize("largest", ["1000000000000", "1" + "0" * 25])
def test_whole_number_ids_are_in_numeric_order(save, largest):
    ids = ["-3", "007", "7", "9", "10", largest]
    ratings = read_ratings(save("".join(f"{id_},1,1\n" for id_ in ids[::-1])))
    assert ratings.user_ids.tolist() == ids


@pytest.mark.parametrize(
    ("late", "early"),
    [
        ("10", "9"),
        ("1700000000000000001", "1700000000000000000"),
        ("1.5e3", "200.5"),
        ("5", ""),
        ("2024-02-01", "2024-01-31 23:00:00"),
        ("2024-01-01T10:00:00Z", "2024-01-01T11:00:00+02:00"),
        ("01/02/2024", "13/01/2024"),
        ("2/1/24 1:00 PM", "1/13/24 2:00 PM"),
        ("01.02.2024", "02.01.2024"),
        ("1 Feb 2024", "2 Jan 2024"),
    ],
)
def test_the_latest_of_a_repeated_pair_wins(save, late, early):
    ratings = read_ratings(save(f"1,2,5,{late}\n1,2,3,{early}\n"))
    assert triples(ratings) == [("1", "2", 5)]
    assert "1 repeated rating" in ratings.about.notes[-1]


def test_a_first_row_with_an_empty_cell_is_no_title(save):
    assert triples(read_ratings(save("al,up,4,\nbo,up,3,7\n"))) == [
        ("al", "up", 4),
        ("bo", "up", 3),
    ]


def test_a_first_row_of_words_can_be_data(save):
    assert triples(read_ratings(save("NA,null,5\n" + CLEAN))) == [*TRIPLES, ("NA", "null", 5)]
    assert triples(read_ratings(save("user,item\nreader,book\n"))) == [("reader", "book", 1)]


def test_dates_become_seconds(save):
    assert read_ratings(save("1,2,5,1970-01-02\n")).times.tolist() == [86_400]


def test_empty_ratings_are_skipped_and_counted(save):
    ratings = read_ratings(save(f"3,30,\n{CLEAN}1,20, \n4,40\n"))
    assert triples(ratings) == TRIPLES
    assert ratings.n_users == 2
    assert ratings.about.notes == ("Skipped 3 rows with an empty rating.",)


def test_scales(save):
    def read(values, **options):
        return read_ratings(save("".join(f"1,{n},{v}\n" for n, v in enumerate(values))), **options)

    assert read([0, -2, 0.5, 10]).scale.levels == (-2, 0, 0.5, 10)
    assert read([2, 3], scale=(1, 5)).scale.high == 5
    values = np.linspace(-10, 10, 81)
    continuous = read(values)
    assert continuous.scale.levels == tuple(range(-9, 10, 2))
    assert continuous.values.tolist() == values.tolist()
    assert "10 equal-width bins" in continuous.about.notes[0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Ann Lee,Rocky 2\nBo,Item 7\n", {}),
        ("Ann Lee\tRocky 2\nBo\tItem 7\n", {}),
        ("user,item,timestamp\nAnn Lee,Rocky 2,5\nBo,Item 7,6\n", {}),
        ("user,item,price\nAnn Lee,Rocky 2,5\nBo,Item 7,6\n", {"rating": 0}),
    ],
)
def test_clicks(save, text, options):
    ratings = read_ratings(save(text), **options)
    assert triples(ratings) == [("Ann Lee", "Rocky 2", 1), ("Bo", "Item 7", 1)]
    assert ratings.scale.levels == (1,)


@pytest.mark.parametrize(
    ("top", "options"),
    [
        ("wert,was,wer\n", {"user": "wer", "item": "WAS", "rating": "wert"}),
        ("wert,was,wer\n", {"user": 3, "item": "2", "rating": 1}),
        ("score,item,who\n", {"user": "who"}),
        ("", {"user": 3, "rating": 1}),
    ],
)
def test_options_pick_columns(save, top, options):
    assert triples(read_ratings(save(top + "3.5,20,1\n4,10,2\n0,20,2\n"), **options)) == TRIPLES


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings_need_the_setting(save, encoding):
    path = save("Zoë,1,2\n".encode(encoding))
    with pytest.raises(ReprorecError, match="line 1: not UTF-8 text; set `encoding`"):
        read_ratings(path)
    assert triples(read_ratings(path, encoding=encoding)) == [("Zoë", "1", 2)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\ufeff \n,,\n", {}, "is empty"),
        ("user,item,rating", {}, "a header and no ratings"),
        ("\n<!DOCTYPE html>\n<p>Not found, sorry</p>", {}, "an HTML"),
        ('{"user": 1, "item": 2}', {}, "JSON"),
        (zipped(b""), {}, "workbook"),
        (CLEAN.encode("utf-16-le"), {}, "zero bytes"),
        ("1\n2\n", {}, "one column"),
        ("1,2,five\n" + CLEAN, {}, "line 1: the rating 'five'"),
        ("Title\n\nuser,item,rating\n\n" + CLEAN + "3,3,inf", {}, "line 8: the rating 'inf'"),
        (CLEAN + "3,3,1e999", {}, "line 4: the rating '1e999'"),
        ('user,item,rating,text\n1,2,3,"a\nb"\n1,3,NA,c', {}, "line 4: the rating 'NA'"),
        (CLEAN, {"scale": (1, 5)}, "line 3: the rating 0 is outside the scale 1 to 5"),
        (CLEAN + ",5,3\n", {}, "line 4: no user id"),
        (CLEAN + "3;5;3\n", {}, "line 4: no item id"),
        (CLEAN + "3,5,3,5\n" + CLEAN, {}, "line 4: more cells"),
        ("user,item,rating\n1,2,3,5\n1,3,4,0\n", {}, "line 2: more cells"),
        ('user,item,rating,text\n1,2,3,"a\n1,3,4,b\n', {}, "line 2: a quote is not closed"),
        ("1 2 3 99\n1 3 98\n1 4 3 97\n", {}, "line 2: 3 cells, not 4"),
        ('1,2,"1,234"\n', {}, "line 1: .* decimals or thousands"),
        ("1,2,3,01/02/2024\n", {}, "line 1: .* the day or the month"),
        ("1,2,3,2024-01-01\n1,3,3,soon\n", {}, "line 2: 'soon' is not a time"),
        ("1,2,964982703\n", {}, "looks like timestamps"),
        ("1,2,3,4,5,1,2,3,4,5\n", {}, "one rating a row"),
        ("user,item,rating\n1,2,\n", {}, "every rating cell is empty"),
        ("a,b,c\n" + CLEAN, {}, "set `user` and `item` and `rating`.*'a', 'b', 'c'"),
        (",0,1,2\n0,1,20,3\n", {}, "set `user`"),
        ("user,item,plays\n" + CLEAN, {}, "set `rating`.*'plays'"),
        ("user,item,rating,score\n1,2,3,4\n", {}, "'rating' or 'score'; set `rating`"),
        ("user,item,rating\n" + CLEAN, {"user": "who"}, "no columns are named 'who'"),
        (CLEAN, {"user": 0}, "count from 1"),
        (CLEAN, {"user": 1, "item": 1}, "both pick"),
        (CLEAN, {"min_user_ratings": 3}, "no rating is left"),
    ],
)
def test_errors_name_the_file_and_the_cause(save, content, options, message):
    path = save(content)
    with pytest.raises(ReprorecError, match=f"^{re.escape(str(path))}.*{message}") as error:
        read_ratings(path, **options)
    assert "\n" not in str(error.value)


def test_other_errors(save, tmp_path, monkeypatch):
    monkeypatch.setattr(text_module, "MAX_BYTES", 10)
    for source, options, message in [
        (tmp_path / "absent.csv", {}, "No such file"),
        (tmp_path / "absent.parquet", {}, "No such file"),
        (tmp_path, {}, "directory"),
        (save(CLEAN, "r.parquet"), {}, "damaged"),
        (save(zipped(b"", "ab"), "r.zip"), {}, "holds 2 files"),
        (save(CLEAN), {}, "GB of text"),
        (save(CLEAN), {"encoding": "klingon"}, "encoding: unknown"),
        (save(CLEAN), {"scale": (5, 1)}, "scale: give the lowest"),
        ([(1, 2, 3)], {}, "from list"),
        (pd.DataFrame([(1.5, 2, 3)]), {}, "row 1: the user id 1.5 is a float"),
        (pd.DataFrame([(1, 2, 3), (None, 2, 3)]), {}, "row 2: no user id"),
        (pd.DataFrame([(1, 2, np.inf)]), {}, "row 1: the rating 'inf'"),
    ]:
        with pytest.raises(ReprorecError, match=message):
            read_ratings(source, **options)


@pytest.mark.parametrize("kind", ["int64", "uint64", "Int32", "float64", "category", "object"])
def test_typed_ids_keep_their_type(tmp_path, kind):
    frame = pd.DataFrame(
        {"userId": [10, 9, 9], "movieId": ["007", "7", "8"], "rating": [0, 2, None]}
    )
    frame = frame.astype({"userId": kind}).assign(date=pd.Timestamp("1970-01-02", tz="UTC"))
    frame.to_parquet(tmp_path / "r.parquet")
    for source in (frame, frame.set_index(["userId", "movieId"]), tmp_path / "r.parquet"):
        ratings = read_ratings(source)
        assert triples(ratings) == [(9, "7", 2), (10, "007", 0)]
        assert json.dumps(ratings.user_ids.tolist()) == "[9, 10]"
        assert ratings.times.tolist() == [86_400] * 2
        assert json.loads(json.dumps(describe(source)))["first_rows"][0]["user"] == 10


def test_sparse_zeros_are_ratings_and_repeats_are_not_summed():
    matrix = sparse.coo_array(([0, 2, 3], ([0, 5, 5], [1, 10**12, 10**12])))
    assert triples(read_ratings(matrix)) == [(0, 1, 0), (5, 10**12, 3)]
    assert triples(read_ratings(sparse.csr_matrix(([0.0], ([2], [1]))))) == [(2, 1, 0)]


@pytest.mark.parametrize(
    "text",
    [
        'movieId,title,genres\n10,"Up, Up",A|B\n20,Rocky 2,C|D\n30,X,E|F\n',
        "10::Up, Up::A|B\n20::Rocky 2::C|D\n",
        "10|Up, Up|1995|0\n20|Rocky 2|1995|0\n30|X|1995|1\n",
        "name\tid\nUp, Up\t10\nRocky 2\t20\n",
    ],
)
def test_titles(save, text):
    ratings = read_ratings(save(CLEAN), titles=save(text, "titles.csv"))
    assert ratings.about.titles == {"10": "Up, Up", "20": "Rocky 2"}
    with pytest.raises(ReprorecError, match="none of the items"):
        read_ratings(save("1,2,3"), titles=save(text, "titles.csv"))


def test_own_test_file(save, tmp_path):
    train = save("1,1,1,9\n1,2,2,9\n2,1,3,9\n", "train.csv")
    pd.DataFrame([(3, 1, 5, 1), (1, 2, 4, 1)]).to_parquet(tmp_path / "test.parquet")
    ratings, is_test = read_own(OwnData(path=train, test=tmp_path / "test.parquet"))
    assert triples(ratings.select(is_test)) == [("1", "2", 4), ("3", "1", 5)]
    assert triples(ratings.select(~is_test)) == [("1", "1", 1), ("2", "1", 3)]
    assert ratings.about.notes == ("Dropped 1 training rating that the test file also has.",)
    assert read_own(OwnData(path=train))[1] is None
    for test, message in ((train, "no rating is left"), (save("1,5\n"), "no rating column")):
        with pytest.raises(ReprorecError, match=message):
            read_own(OwnData(path=train, test=test))


NAMES = st.text("07aNé =<,;|\"'", min_size=1, max_size=4).filter(lambda id_: id_ == id_.strip())


@settings(max_examples=100)
@given(
    st.lists(st.tuples(NAMES, NAMES, st.integers(-4, 4), st.integers(0, 2)), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(4)),
    st.sampled_from(["\n", "\r\n", "\n \n"]),
)
def test_any_dialect_reads_like_a_dictionary(
    tmp_path_factory, rows, separator, quoting, order, end
):
    rows = [*rows, *((user, item, 5, 1) for user, item, *_ in rows[::3])]
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([row[n] for n in order] for row in [("user", "item", "rating", "time"), *rows])
    path = tmp_path_factory.mktemp("dialect") / "r.csv"
    path.write_bytes(text.getvalue().replace("\r\n", end).encode())
    latest = {(user, item): value for user, item, value, _ in sorted(rows, key=lambda row: row[3])}
    assert sorted(triples(read_ratings(path))) == sorted((*k, v) for k, v in latest.items())


@given(
    st.sets(st.tuples(st.integers(7, 12), st.integers(7, 12)), min_size=14).flatmap(
        lambda pairs: st.permutations(sorted(pairs))
    ),
    st.integers(1, 3),
    st.integers(1, 2),
)
def test_the_k_core_matches_a_slow_twin_in_any_row_order(pairs, per_user, per_item):
    core = sorted(pairs)
    for _ in pairs:
        users, items = [user for user, _ in core], [item for _, item in core]
        core = [
            (u, i) for u, i in core if users.count(u) >= per_user and items.count(i) >= per_item
        ]
    frame = pd.DataFrame(pairs).astype(str)
    options = {"min_user_ratings": per_user, "min_item_ratings": per_item}
    if not core:
        with pytest.raises(ReprorecError, match="no rating is left"):
            read_ratings(frame, **options)
        return
    ratings = read_ratings(frame, **options)
    assert triples(ratings) == [(str(user), str(item), 1) for user, item in core]
    assert ratings.user_counts.min() >= per_user
    assert ratings.item_counts.min() >= per_item


def test_the_example_in_the_docs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/rating-files.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    Path("ratings.csv").write_text(blocks["csv"], encoding="utf-8")
    exec(blocks["python"], {})
    assert capsys.readouterr().out == blocks["text"]


def test_real_files(real_samples):
    small = describe(real_samples / "ml-latest-small/ratings.csv")
    assert (small["users"], small["items"], small["ratings"]) == (610, 9724, 100_836)
    assert small["columns"] == {"user": 1, "item": 2, "rating": 3, "time": 4}
    path = real_samples / "filmtrust/ratings.txt"
    last = {(u, i): float(r) for u, i, r in map(str.split, path.read_text().splitlines())}
    assert {(u, i): r for u, i, r in triples(read_ratings(path))} == last
