import tarfile
import zipfile

import numpy as np
import pytest

from reprorec.data import public
from reprorec.data.catalogue import NetflixSample, locate
from reprorec.data.public import Counts, read_public
from reprorec.errors import ReprorecError

TRIPLES = [["2", "7", 1], ["10", "3", 4], ["10", "7", 5]]
FILES = {
    "ml-100k": {"u.data": "10\t7\t5\t9\n2\t7\t1\t8\n10\t3\t4\t7\n", "u.item": "7|Léon, 2|x||0\n"},
    "ml-1m": {
        "ratings.dat": "10::7::5::9\n2::7::1::8\n10::3::4::7\n",
        "movies.dat": "7::Léon, 2::A|B\n",
    },
    "eachmovie": {
        "Vote.txt": "10\t7\t0.80\t1.00\t1/2/97 0:00:00\r\n2\t7\t0.00\t0.20\t1/2/97 0:00:00\r\n"
        "10\t3\t0.60\t1.00\t1/2/97 0:00:00\r\n",
        "Movie.txt": "7\tLéon, 2\turl\r\n",
    },
    "netflix": {
        "mv_0000007.txt": "7:\n10,5,2005-01-01\n2,1,2005-01-01\n",
        "mv_0000003.txt": "3:\r\n10,4,2005-01-01",
        "movie_titles.txt": "7,NULL,Léon, 2\n",
    },
}


def supply(root, name, files):
    (root / name).mkdir(exist_ok=True)
    for file, text in files.items():
        (root / name / file).write_bytes(text.encode("utf-8" if name == "eachmovie" else "latin-1"))


def read(name, root):
    return read_public(name, locate(name, root), 0, NetflixSample())


def triples(ratings):
    return ratings.to_frame().iloc[:, :3].to_numpy().tolist()


@pytest.mark.parametrize("packing", ["plain", "zip", "tar.gz"])
@pytest.mark.parametrize("name", FILES)
def test_every_layout_packed_or_not(tmp_path, name, packing):
    supply(tmp_path, name, FILES[name])
    root = tmp_path if packing == "plain" else tmp_path / "packed"
    (root / name).mkdir(parents=True, exist_ok=True)
    if packing == "zip":
        with zipfile.ZipFile(root / name / "data.zip", "w") as archive:
            for file in FILES[name]:
                archive.write(tmp_path / name / file, f"inner/{file}")
    elif packing == "tar.gz":
        with tarfile.open(root / name / "data.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / name, "inner")
    ratings = read(name, root)
    assert triples(ratings) == TRIPLES
    assert ratings.scale.levels == (1, 2, 3, 4, 5, 6)[: 6 if name == "eachmovie" else 5]
    assert ratings.about.titles == {"7": "Léon, 2"}
    assert "3 ratings by 2 users on 2 items" in ratings.about.stand_in


def test_eachmovie_as_float_triples(tmp_path):
    text = "".join(f"  {int(i):.7e}  {int(u):.7e}  {r:.7e}\n" for u, i, r in TRIPLES)
    supply(tmp_path, "eachmovie", {"eachmovie_triple": text})
    assert triples(read("eachmovie", tmp_path)) == TRIPLES


@pytest.mark.parametrize(
    ("counts", "is_true"),
    [
        (Counts(2, 2, (1, 0, 0, 1, 1)), True),
        (Counts(2, None, (1, 0, 0, 1, 1)), True),
        (Counts(2, 2, (0, 1, 0, 1, 1)), False),
        (Counts(3, 2, (1, 0, 0, 1, 1)), False),
        (Counts(2, 3, (1, 0, 0, 1, 1)), False),
    ],
)
def test_only_matching_counts_escape_the_label(tmp_path, monkeypatch, counts, is_true):
    monkeypatch.setitem(public.COUNTS, "ml-1m", counts)
    supply(tmp_path, "ml-1m", FILES["ml-1m"])
    assert (read("ml-1m", tmp_path).about.stand_in == "") == is_true


def test_movierating_cuts_lines_users_and_items(tmp_path):
    lines = ["500\t1000\t1\t0", "501\t1\t2\t0", "1\t1001\t2\t0"]
    lines += [f"600\t{item}\t3\t0" for item in range(65_532)] + ["1\t1\t4\t0", "1\t2\t5\t0"]
    supply(tmp_path, "ml-100k", {"u.data": "\n".join(lines)})
    ratings = read("movierating", tmp_path)
    assert triples(ratings) == [["1", "1", 4], ["500", "1000", 1]]
    assert "derived" in ratings.about.notes[0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "is missing. Put ratings.dat"),
        ({"ml-1m.zip": "PK\x03\x04 and no more"}, "cut off or damaged"),
        ({"ml-1m.zip": "PK\x05\x06" + "\0" * 18}, "does not hold MovieLens 1M"),
        ({"ratings.dat": "<html>Not found</html>"}, "HTML"),
        ({"ratings.dat": "1::2::3::4\n1::3::77::4"}, "line 2"),
    ],
)
def test_bad_copies(tmp_path, files, message):
    supply(tmp_path, "ml-1m", files)
    with pytest.raises(ReprorecError, match=message):
        read("ml-1m", tmp_path)


def test_the_real_files(real_data):
    for name, size in {"ml-100k": 100_000, "movierating": 43_865, "ml-1m": 1_000_209}.items():
        ratings = read(name, real_data)
        assert (len(ratings), ratings.about.stand_in) == (size, "")
        assert ratings.about.titles["1"] == "Toy Story (1995)"
    eachmovie = read("eachmovie", real_data)
    assert np.unique(eachmovie.values).tolist() == [1, 2, 3, 4, 5, 6]
    assert bool(eachmovie.about.stand_in) == (len(eachmovie) != 2_811_983)
