import pytest

from reprorec.data import netflix
from reprorec.data.catalogue import NetflixSample, locate
from reprorec.data.netflix import read_netflix, write_netflix
from reprorec.data.synthetic import Synthetic
from reprorec.errors import ReprorecError

WHOLE = NetflixSample(items=None, ratings=None)
SOURCE = Synthetic(users=200, items=30, ratings=2000).generate(0)


def triples(ratings):
    return list(ratings.to_frame().itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def layouts(tmp_path_factory):
    root = tmp_path_factory.mktemp("layouts")
    for layout in ("files", "combined"):
        write_netflix(SOURCE, root / layout / "netflix", layout)
    return [locate("netflix", root / layout) for layout in ("files", "combined")]


@pytest.mark.parametrize("chunk", [1, 50, 1 << 22])
def test_both_layouts_round_trip(layouts, monkeypatch, chunk):
    monkeypatch.setattr(netflix, "CHUNK", chunk)
    assert [files[0].name for files in layouts] == ["mv_0000001.txt", "combined_data_1.txt"]
    for files in layouts:
        ratings = read_netflix(files, 0, NetflixSample())
        assert triples(ratings) == triples(SOURCE)
        assert "not the whole of Netflix" in ratings.about.stand_in


def test_the_sample_depends_on_the_seed_alone(layouts):
    sample = NetflixSample(items=12, ratings=400)
    first = read_netflix(layouts[0], 1, sample)
    assert (len(first), first.n_items) == (400, 12)
    assert first.user_counts.min() > 0
    assert set(triples(first)) < set(triples(SOURCE))
    assert triples(read_netflix(layouts[1][::-1], 1, sample)) == triples(first)
    assert set(read_netflix(layouts[0], 2, sample).item_ids) != set(first.item_ids)
    assert "a random sample: 400 ratings" in first.about.stand_in


def test_thinning_treats_all_ratings_alike(layouts):
    sample = NetflixSample(items=None, ratings=1000)
    frame, whole = read_netflix(layouts[1], 0, sample).to_frame(), SOURCE.to_frame()
    for column, middle in (("user", 100), ("item", 15)):
        shares = [(rows[column].astype(int) <= middle).mean() for rows in (frame, whole)]
        assert shares[0] == pytest.approx(shares[1], abs=0.04)


def test_the_whole_of_netflix_is_still_a_stand_in(layouts, monkeypatch):
    monkeypatch.setattr(netflix, "MOVIES", 30)
    monkeypatch.setattr(netflix, "RATINGS", 2000)
    reason = read_netflix(layouts[0], 0, WHOLE).about.stand_in
    assert "unpublished" in reason
    assert "not the whole" not in reason


def read_text(tmp_path, text):
    (tmp_path / "combined_data_1.txt").write_bytes(text.encode())
    return read_netflix([tmp_path / "combined_data_1.txt"], 0, WHOLE)


def test_a_mark_blank_lines_empty_movies_and_repeats(tmp_path):
    ratings = read_text(tmp_path, "\ufeff2:\r\n5,1,d\r\n\r\n6,2,d\r\n5,3,d\r\n3:\r\n1:\r\n5,4,d")
    assert triples(ratings) == [("5", "1", 4), ("5", "2", 3), ("6", "2", 2)]
    assert "1 repeated" in ratings.about.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found nothing"),
        ("1:\n", "no ratings"),
        ("<html>\n<a href=http://x>", "found '<html>"),
        ("5,1,d\n1:\n6,1,d\n", "heading"),
        ("1:\n5,1,d\n1:\n6,1,d\n", "movie 1 occurs twice"),
        ("1:\n5,1,d\n6,9,d\n", "line 2 below '1:'"),
        ("1:\n5,1,d\n2:\n6", "line 1 below '2:'"),
        ("1:\n1000000000000,1,d\n", "up to 8 digits"),
    ],
)
def test_bad_files(tmp_path, text, message):
    with pytest.raises(ReprorecError, match=message):
        read_text(tmp_path, text)


def test_the_real_layouts_agree(real_samples):
    folder = real_samples / "netflix"
    files = read_netflix(sorted(folder.glob("training_set/*")), 0, WHOLE)
    combined = read_netflix([folder / "combined_data_1.txt"], 0, WHOLE)
    assert set(triples(files)) == {row for row in triples(combined) if row[1] in files.item_ids}
    lines = (folder / "training_set/mv_0000001.txt").read_text().splitlines()
    assert files.item_counts[0] == len(lines) - 1
