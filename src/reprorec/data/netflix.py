"""The Netflix Prize's layouts: a line `MovieID:`, then a line `customer,rating,date` a rating."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.sparse import csc_array

from reprorec.data.archives import open_members
from reprorec.data.catalogue import SOURCES, NetflixSample
from reprorec.data.ratings import About, Ratings, Scale
from reprorec.data.text import reading
from reprorec.errors import ReprorecError, unknown
from reprorec.seeds import derive_seed
from reprorec.storage import atomic

MOVIES, RATINGS = 17_770, 100_480_507
"""The size of the whole training set."""
STARS = Scale((1.0, 2.0, 3.0, 4.0, 5.0), 1.0, 5.0)
CHUNK = 1 << 22
MAX_CUSTOMER = 10**8 - 1
"""Customers are numbered through a table of this size at most. Netflix's largest is 2,649,429."""

_RATING_LINE = re.compile(rb"0*[0-9]{1,8},0*[1-5],[^,]*|")
_CSV = (
    pyarrow.csv.ReadOptions(column_names=["customer", "stars", "date"], use_threads=False),
    pyarrow.csv.ParseOptions(quote_char=False),
    pyarrow.csv.ConvertOptions(
        column_types={"customer": pa.uint32(), "stars": pa.uint8()},
        include_columns=["customer", "stars"],
        null_values=[],
    ),
)


def read_netflix(files: Sequence[Path], seed: int, sample: NetflixSample) -> Ratings:
    """Read in two passes, one to count and one to keep, so memory follows the sample's size."""
    sizes: dict[int, int] = {}
    for label, movie, lines in _movies(files):
        if movie in sizes:
            raise ReprorecError(f"{label}: movie {movie} occurs twice; keep one copy of the data")
        # A line without two commas fails in the second pass, so no movie may count as empty.
        sizes[movie] = lines.count(b",") // 2 or len(lines.split())
    quotas = _draw(sizes, seed, sample)
    if not quotas:
        raise ReprorecError(f"{files[0]} holds no ratings. {SOURCES['netflix'].how_to_supply}")

    starts = np.cumsum([0, *quotas.values()])
    first = dict(zip(quotas, starts.tolist(), strict=False))
    customers, stars = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint8)
    for label, movie, lines in _movies(files):
        if quota := quotas.get(movie):
            who, given = _parse(label, movie, lines)
            if quota < len(who):
                rng = np.random.default_rng(derive_seed(seed, "thin", movie))
                # Sorted first, so that the sample does not depend on the order of the lines.
                keep = np.argsort(who, kind="stable")[np.sort(rng.permutation(len(who))[:quota])]
                who, given = who[keep], given[keep]
            rows = slice(first[movie], first[movie] + quota)
            customers[rows], stars[rows] = who, given

    # Columns to rows is a counting sort: linear, and it keeps repeated pairs apart and in order.
    shape = (customers.max() + 1, len(quotas))
    by_user = csc_array((stars, customers, starts.astype(np.int32)), shape).tocsr()
    del customers, stars
    counts = np.diff(by_user.indptr)
    active = np.flatnonzero(counts)
    ratings = Ratings(
        np.repeat(np.arange(len(active), dtype=np.int32), counts[active]),
        by_user.indices.astype(np.int32, copy=False),
        by_user.data.astype(np.float64),
        np.fromiter(map(str, active.tolist()), object),
        np.fromiter(map(str, quotas), object),
        STARS,
    )
    last = np.append((np.diff(ratings.items) != 0) | (np.diff(ratings.users) != 0), True)
    notes: tuple[str, ...] = ()
    if not last.all():
        notes = (f"Dropped {(~last).sum():,} repeated ratings, keeping the last.",)
        ratings = ratings.select(last)
    return replace(ratings, about=About(notes, _stand_in(ratings, sizes, starts[-1])))


def _draw(sizes: dict[int, int], seed: int, sample: NetflixSample) -> dict[int, int]:
    """How many ratings to keep of each movie that keeps any, in the order of their ids."""
    rng = np.random.default_rng(derive_seed(seed, "sample"))
    movies = sorted(movie for movie, size in sizes.items() if size)
    if sample.items and sample.items < len(movies):
        movies = sorted(rng.choice(movies, sample.items, replace=False).tolist())
    quotas = [sizes[movie] for movie in movies]
    if sample.ratings and sample.ratings < sum(quotas):
        quotas = rng.multivariate_hypergeometric(quotas, sample.ratings).tolist()
    return {movie: quota for movie, quota in zip(movies, quotas, strict=True) if quota}


def _stand_in(ratings: Ratings, sizes: dict[int, int], drawn: int) -> str:
    total = sum(sizes.values())
    reason = (
        f"The paper's sample of Netflix is unpublished. This is "
        f"{'a random sample' if drawn < total else 'all of the files supplied'}: "
        f"{len(ratings):,} ratings by {ratings.n_users:,} users on {ratings.n_items:,} items."
    )
    if (len(sizes), total) != (MOVIES, RATINGS):
        reason += (
            f" The files are not the whole of Netflix: they hold {total:,} ratings on "
            f"{len(sizes):,} movies, not {RATINGS:,} on {MOVIES:,}."
        )
    return reason


def _movies(files: Sequence[Path]) -> Iterator[tuple[str, int, bytes]]:
    """Each movie's file, id and lines of ratings. One movie is in memory at a time."""
    for _, label, file in open_members(files, *SOURCES["netflix"].layouts):
        movie: int | None = None
        parts: list[bytes] = []
        with reading(label):
            while chunk := file.read(CHUNK) + file.readline():
                *ended, rest = chunk.split(b":")
                for text in ended:
                    cut = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
                    heading = text[cut:].removeprefix(b"\xef\xbb\xbf").strip()
                    lines = b"".join([*parts, text[:cut]])
                    if not heading.isdigit() or (movie is None and lines.strip()):
                        raise _not_netflix(label, heading if movie else lines or heading)
                    if movie is not None:
                        yield label, movie, lines
                    movie, parts = int(heading), []
                parts.append(rest)
        if movie is None:
            raise _not_netflix(label, b"".join(parts))
        yield label, movie, b"".join(parts)


def _not_netflix(label: str, start: bytes) -> ReprorecError:
    found = repr(start[:30].decode("latin-1")) if start.strip() else "nothing"
    return ReprorecError(f"{label}: expected a movie's heading such as '1:', and found {found}")


def _parse(label: str, movie: int, lines: bytes) -> tuple[np.ndarray, np.ndarray]:
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(pa.BufferReader(lines.strip() + b"\n"), *_CSV)
        who, given = (column.to_numpy() for column in table.columns)
        if who.max() <= MAX_CUSTOMER and given.min() >= 1 and given.max() <= 5:
            return who, given
    numbered = enumerate(lines.splitlines())
    number, line = next((row for row in numbered if not _RATING_LINE.fullmatch(row[1])), (1, b""))
    raise ReprorecError(
        f"{label}, line {number} below '{movie}:': {line[:40].decode('latin-1')!r} is not "
        "customer,rating,date with a customer of up to 8 digits and 1 to 5 stars; get a new copy"
    )


def write_netflix(
    ratings: Ratings, folder: Path, layout: Literal["files", "combined"] = "files"
) -> None:
    """Write `training_set/mv_*.txt`, or up to four `combined_data_N.txt`, with one dummy date.

    Ids must be whole numbers, and ratings whole stars from 1 to 5.
    """
    if layout not in ("files", "combined"):
        raise ReprorecError(unknown("layout", layout, ("files", "combined")))
    customers, movies = ([str(id_) for id_ in ids] for ids in (ratings.user_ids, ratings.item_ids))
    if not all(map(str.isdecimal, customers + movies)) or set(ratings.levels) - set(STARS.levels):
        raise ReprorecError("Netflix's layouts need whole numbers as ids, and 1 to 5 whole stars")
    by_item = ratings.matrix(ratings.values.astype(np.uint8)).tocsc()
    starts = pa.array(customers)
    endings = pa.array([f",{stars},2005-12-31\n" for stars in range(6)])

    def text(item: int) -> bytes:
        rows = slice(by_item.indptr[item], by_item.indptr[item + 1])
        lines = pc.binary_join_element_wise(
            starts.take(by_item.indices[rows]), endings.take(by_item.data[rows]), ""
        )
        joined = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0]
        return f"{movies[item]}:\n".encode() + joined.as_buffer().to_pybytes()

    if layout == "files":
        groups = {f"training_set/mv_{int(movie):07}.txt": [n] for n, movie in enumerate(movies)}
    else:
        quarters = np.array_split(np.arange(len(movies)), min(4, len(movies)))
        groups = {f"combined_data_{n}.txt": part.tolist() for n, part in enumerate(quarters, 1)}
    for name, items in groups.items():
        with atomic(folder / name) as scratch, scratch.open("wb") as file:
            file.writelines(map(text, items))
