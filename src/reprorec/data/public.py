"""Read the papers' data sets, and check them by their content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from reprorec.data.archives import open_members
from reprorec.data.catalogue import NetflixSample, Source, is_named, source_of
from reprorec.data.cells import read_numbers
from reprorec.data.netflix import read_netflix
from reprorec.data.own import ReadOptions
from reprorec.data.ratings import Ratings, Scale
from reprorec.data.rows import Rows, assemble, read_rows
from reprorec.data.table import Table, parse_table
from reprorec.data.text import decode, read_whole, reading
from reprorec.errors import ReprorecError


@dataclass(frozen=True)
class Counts:
    """What a true copy holds. Copies differ in their bytes, so these are the check."""

    users: int
    items: int | None
    by_level: tuple[int, ...]
    """The number of ratings of 1, 2 and so on."""

    def __str__(self) -> str:
        items = f" on {self.items:,} items" if self.items else ""
        return f"{sum(self.by_level):,} ratings by {self.users:,} users{items}"


COUNTS = {
    "ml-100k": Counts(943, 1682, (6110, 11370, 27145, 34174, 21201)),
    "movierating": Counts(500, 998, (2556, 4594, 11399, 15254, 10062)),
    "ml-1m": Counts(6040, 3706, (56174, 107557, 261197, 348971, 226310)),
    "eachmovie": Counts(61265, None, (347191, 150495, 339718, 701236, 761676, 511667)),
}
TITLE_FILES = {
    "ml-100k": (r"(\d+)\|([^|\n]*)", "latin-1"),
    "ml-1m": (r"(\d+)::(.*?)::", "latin-1"),
    "eachmovie": (r"(\d+)\t([^\t\n]*)", "utf-8"),
    "netflix": (r"(\d+),[^,\n]*,(.*)", "latin-1"),
}
"""For each folder's title file: the pattern of an item's id and title, and the encoding."""


def read_public(
    name: str, files: Sequence[Path], seed: int = 0, sample: NetflixSample | None = None
) -> Ratings:
    """The data set `name` from the `files` that `locate` found. Only Netflix uses the rest."""
    source, files = source_of(name), [Path(file) for file in files]
    if not files:
        raise ReprorecError(f"{source.title} is missing. {source.how_to_supply}")
    if name == "netflix":
        ratings = read_netflix(files, seed, sample or NetflixSample())
    else:
        rows = _read_rows(name, source, files)
        ratings = _checked(assemble(rows, ReadOptions())[0], source, COUNTS[name])
    titles = _read_titles(source, files)
    titles = {item: titles[item] for item in ratings.item_ids if item in titles}
    return replace(ratings, about=replace(ratings.about, titles=titles))


def _first_member(files: Sequence[Path], *patterns: str) -> tuple[str, str, bytearray] | None:
    for name, label, file in open_members(files, *patterns):
        with reading(label):
            return name, label, read_whole(label, file)
    return None


def _read_rows(name: str, source: Source, files: Sequence[Path]) -> Rows:
    if not (found := _first_member(files, *source.layouts)):
        raise ReprorecError(f"{files[0]} does not hold {source.title}. {source.how_to_supply}")
    file_name, label, data = found
    table = parse_table(label, decode(label, data, "utf-8"))
    if table.cells.shape[1] < 3:
        raise ReprorecError(f"{label} has no column of ratings. {source.how_to_supply}")
    if name != "eachmovie":
        rows = read_rows(table, ReadOptions(scale=(0, 5)))
        return _movierating(rows) if name == "movierating" else rows
    if not is_named(file_name, source.layouts[0]):
        return _triples(table)
    rows = read_rows(table, ReadOptions(user=1, item=2, rating=3, time=0, scale=(0, 1)))
    return replace(rows, frame=rows.frame.assign(rating=np.rint(rows.frame["rating"] * 5) + 1))


def _triples(table: Table) -> Rows:
    """EachMovie as movie, user and rating, all written as floats."""
    numbers = {column: read_numbers(table, column, "cell") for column in range(3)}
    typed = replace(table, cells=pd.DataFrame(numbers, table.cells.index))
    rows = read_rows(typed, ReadOptions(user=2, item=1, rating=3, time=0, scale=(1, 6)))
    return replace(rows, frame=rows.frame.astype({"user": "str", "item": "str"}))


def _movierating(rows: Rows) -> Rows:
    first = rows.frame.head(65_536)
    users, items = (pd.to_numeric(first[role], errors="coerce") for role in ("user", "item"))
    frame = first[(users <= 500) & (items <= 1000)]
    if frame.empty:
        raise ReprorecError(f"{rows.name} is not MovieLens 100K: it has no users up to 500")
    note = (
        "It is derived from MovieLens 100K, since the original file is lost: of the "
        "first 65,536 lines of u.data, those of users up to 500 and items up to 1,000."
    )
    return Rows(rows.name, frame, (*rows.notes, note))


def _checked(ratings: Ratings, source: Source, true: Counts) -> Ratings:
    """`ratings` on the official scale, labelled a stand-in unless their counts are `true`."""
    levels = np.arange(1, len(true.by_level) + 1, dtype=float)
    if set(ratings.levels) <= set(levels):
        ratings = replace(ratings, scale=Scale.of(levels))
    found = Counts(
        ratings.n_users, ratings.n_items, tuple(np.bincount(ratings.level_index).tolist())
    )
    if replace(found, items=true.items and found.items) == true:
        return ratings
    difference = f"it has {found}, not {true}"
    if sum(found.by_level) == sum(true.by_level):
        difference += f"; by level {found.by_level}, not {true.by_level}"
    reason = f"This copy differs from the published {source.title}: {difference}."
    return replace(ratings, about=replace(ratings.about, stand_in=reason))


def _read_titles(source: Source, files: Sequence[Path]) -> dict[str, str]:
    pattern, encoding = TITLE_FILES[source.folder]
    found = _first_member(files, source.titles)
    text = found[2].decode(encoding, "replace") if found else ""
    return {item: title.strip() for item, title in re.findall(f"(?m)^{pattern}", text)}
