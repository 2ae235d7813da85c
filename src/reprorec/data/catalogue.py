"""The papers' data sets, and where their files are. Light, since every run imports it."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import Field

from reprorec.errors import ReprorecError, unknown
from reprorec.settings import Settings

ARCHIVE = r"\.(zip|tar|tar\.gz|tgz)"
MAX_DEPTH = 3
"""Files are looked for this many folders below a data set's own."""


class NetflixSample(Settings):
    """The part of Netflix to use. A source that is no larger is kept whole."""

    items: int | None = Field(default=2961, ge=1)
    """The number of movies to draw at random; null keeps all."""
    ratings: int | None = Field(default=9_488_208, ge=1)
    """The number of those movies' ratings to keep, at random; null keeps all."""


@dataclass(frozen=True)
class Source:
    """A public data set. File names are regular expressions, matched in any letter case."""

    title: str
    folder: str
    """Its sub-folder of a data directory."""
    files: str
    """What to supply, in words."""
    layouts: tuple[str, ...]
    """The names of the rating files in each layout, best first."""
    titles: str
    """The name of the file of item titles."""
    archive: str
    """The name of the official archive, without its suffix."""
    withdrawn: bool = False

    @property
    def how_to_supply(self) -> str:
        return f"Put {self.files} into the folder {self.folder}/ of data_dir."


_ML_100K = Source(
    "MovieLens 100K", "ml-100k", "u.data or ml-100k.zip", (r"u\.data",), r"u\.item", "ml-100k"
)
SOURCES = {
    "ml-100k": _ML_100K,
    "movierating": replace(
        _ML_100K, title="MovieRating", files="MovieLens 100K's u.data or ml-100k.zip"
    ),
    "ml-1m": Source(
        "MovieLens 1M",
        "ml-1m",
        "ratings.dat or ml-1m.zip",
        (r"ratings\.dat",),
        r"movies\.dat",
        "ml-1m",
    ),
    "eachmovie": Source(
        "EachMovie",
        "eachmovie",
        "Vote.txt, eachmovie_triple or EachMovieData.tar.gz",
        (r"vote\.txt", r"eachmovie_triple(\.txt|\.dat)?"),
        r"movie\.txt",
        "eachmoviedata",
        withdrawn=True,
    ),
    "netflix": Source(
        "Netflix",
        "netflix",
        "training_set/mv_*.txt, combined_data_*.txt or nf_prize_dataset.tar.gz",
        (r"combined_data_\d+\.txt", r"mv_\d+\.txt"),
        r"movie_titles\.(txt|csv)",
        "nf_prize_dataset|netflix-prize-data",
        withdrawn=True,
    ),
}


def source_of(name: str) -> Source:
    if name not in SOURCES:
        raise ReprorecError(unknown("data set", name, SOURCES))
    return SOURCES[name]


def is_named(name: str, *patterns: str) -> bool:
    return re.fullmatch("|".join(patterns), name, re.IGNORECASE) is not None


def is_archive(name: str) -> bool:
    return is_named(name, f"[^.].*{ARCHIVE}")


def locate(name: str, *data_dirs: Path | str) -> list[Path]:
    """The files that reading `name` uses, from the first directory that has its ratings."""
    source = source_of(name)
    for data_dir in map(Path, data_dirs):
        if found := _locate(source, data_dir):
            return found
    return []


def _locate(source: Source, data_dir: Path) -> list[Path]:
    beside = _listing(data_dir)
    homes = [Path(entry) for entry in beside if entry.name.lower() == source.folder]
    if not homes and data_dir.name.lower() == source.folder:
        homes = [data_dir]
    files = [file for home in homes for file in _files_below(home, MAX_DEPTH)]
    titles = [file for file in files if is_named(file.name, source.titles)][:1]

    for layout in source.layouts:
        if found := [file for file in files if is_named(file.name, layout)]:
            # A second copy in another folder must not count twice.
            folder = os.path.dirname(found[0])  # noqa: PTH120 - Netflix has 17,770 files
            same = [file for file in found if file.path == f"{folder}{os.sep}{file.name}"]
            return [Path(file) for file in same + titles]

    official = f"({source.archive}){ARCHIVE}"
    archives = [file for file in files + beside if is_named(file.name, official)]
    archives += [file for file in files if is_archive(file.name)]
    return [Path(file) for file in archives[:1] + titles] if archives else []


def _listing(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if not entry.name.startswith(".")]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise ReprorecError(f"{folder}: {error.strerror}") from None
    return sorted(visible, key=lambda entry: entry.name)


def _files_below(folder: Path, depth: int) -> list[os.DirEntry[str]]:
    """A folder's own files, then those of its sub-folders."""
    entries = _listing(folder)
    files = [entry for entry in entries if entry.is_file()]
    for entry in entries:
        if depth and entry.is_dir():
            files += _files_below(Path(entry), depth - 1)
    return files
