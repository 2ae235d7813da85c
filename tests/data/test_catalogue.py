import subprocess
import sys

import pytest

from reprorec.data.catalogue import SOURCES, locate
from reprorec.errors import ReprorecError


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return [root / name for name in names]


@pytest.mark.parametrize(
    ("name", "used", "ignored"),
    [
        ("ml-100k", ["ml-100k/u.data", "ml-100k/u.item"], ["ml-100k/u1.base", "ml-100k.zip"]),
        ("movierating", ["ML-100K/ml-100k/U.DATA"], ["ML-100K/__MACOSX/._u.data"]),
        ("ml-1m", ["ml-1m.zip"], ["ratings.dat"]),
        ("ml-1m", ["ml-1m/ml-1m (1).zip"], []),
        ("ml-1m", [], ["ml-1m/movies.dat", "ml-1m/.partial-1.dat", "ml-100k.zip"]),
        ("eachmovie", ["EachMovie/vote.txt", "EachMovie/movie.txt"], ["EachMovie/person.txt"]),
        ("eachmovie", ["eachmovie/eachmovie_triple"], []),
        ("netflix", ["netflix/download/training_set.tar", "netflix/download/movie_titles.txt"], []),
        ("netflix", ["netflix/a/mv_1.txt", "netflix/a/mv_2.txt"], ["netflix/b/mv_1.txt"]),
        ("netflix", ["netflix/combined_data_1.txt"], ["netflix/training_set/mv_1.txt"]),
    ],
)
def test_finds_what_users_put_there(tmp_path, name, used, ignored):
    touch(tmp_path, *ignored)
    expected = touch(tmp_path, *used)
    assert locate(name, tmp_path) == expected


def test_the_first_directory_with_ratings_supplies_every_file(tmp_path):
    _, second, _ = touch(tmp_path, "a/ml-100k/u.item", "b/ml-100k/u.data", "c/ml-100k/u.data")
    assert locate("ml-100k", *(tmp_path / name for name in "xabc")) == [second]
    assert locate("ml-100k", second.parent) == [second]


def test_names_and_advice():
    assert "u.data" in SOURCES["movierating"].how_to_supply
    assert [name for name in SOURCES if SOURCES[name].withdrawn] == ["eachmovie", "netflix"]
    with pytest.raises(ReprorecError, match="did you mean 'ml-1m'"):
        locate("ml1m")


def test_settings_import_no_heavy_library():
    code = (
        "import sys, reprorec.data.catalogue, reprorec.data.own;"
        "print([name for name in ('pandas', 'pyarrow', 'requests') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
