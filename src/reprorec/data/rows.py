"""From a table to rows of ratings, and from those to `Ratings`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reprorec.data.cells import read_ids, read_numbers, read_times
from reprorec.data.columns import find_columns
from reprorec.data.own import ReadOptions
from reprorec.data.ratings import BINS, MAX_LEVELS, About, Ratings, Scale
from reprorec.data.table import Table
from reprorec.errors import ReprorecError

UNIX_1973 = 1e8
"""A column of larger numbers only is one of timestamps."""


@dataclass(frozen=True)
class Rows:
    """Valid ratings in the order of their source, where a pair may still occur twice."""

    name: str
    frame: pd.DataFrame
    """Columns `user`, `item`, `rating` and perhaps `time`."""
    notes: tuple[str, ...]


def read_rows(table: Table, options: ReadOptions) -> Rows:
    columns = find_columns(table, options)
    if table.cells.empty:
        raise ReprorecError(f"{table.name} has {'a header and ' if table.header else ''}no ratings")
    notes = list(table.notes)
    ids = {role: read_ids(table, columns[role], role) for role in ("user", "item")}
    if "rating" in columns:
        values = read_numbers(table, columns["rating"], "rating")
        _check_ratings(table, values, options)
    else:
        values = np.ones(len(table.cells))
        notes.append("There is no rating column, so each row is a click, with the rating 1.")
    frame = pd.DataFrame(ids | {"rating": values}, copy=False)
    if "time" in columns:
        frame["time"] = read_times(table, columns["time"])

    if empty := np.isnan(values).sum():
        frame = frame[~np.isnan(values)]
        notes.append(f"Skipped {count(empty, 'row')} with an empty rating.")
    if "time" in frame and (undated := frame["time"].isna().sum()):
        if undated == len(frame):
            del frame["time"]
        else:
            frame["time"] = frame["time"].fillna(frame["time"].min() - 1)
            notes.append(f"Took {count(undated, 'rating')} without a time as the oldest.")
    return Rows(table.name, frame, tuple(notes))


def _check_ratings(table: Table, values: np.ndarray, options: ReadOptions) -> None:
    if np.isnan(values).all():
        raise ReprorecError(
            f"{table.name}: every rating cell is empty; set `rating` to another column, "
            "or to 0 for clicks"
        )
    if options.scale:
        low, high = options.scale
        if (outside := (values < low) | (values > high)).any():
            row = outside.argmax()
            raise table.fault(
                row,
                f"the rating {values[row]:g} is outside the scale {low:g} to {high:g}; "
                "correct it or widen `scale`",
            )
    elif table.header is None and options.rating is None and np.nanmin(values) > UNIX_1973:
        raise ReprorecError(
            f"{table.name}: column 3 looks like timestamps; set `time` to 3 for clicks, "
            "or `rating` to the column of ratings"
        )


def assemble(
    rows: Rows, options: ReadOptions, is_test: np.ndarray | None = None
) -> tuple[Ratings, np.ndarray]:
    """The ratings, and the position in `rows` of each. A test row beats a training row."""
    frame, notes = rows.frame, list(rows.notes)
    users, user_ids = number_ids(frame["user"])
    items, item_ids = number_ids(frame["item"])
    times = frame["time"].to_numpy() if "time" in frame else None

    pairs = users.astype(np.int64) * len(item_ids) + items
    kept = np.argsort(pairs)
    repeats = np.diff(pairs[kept]) == 0
    if repeats.any():
        shared = 0
        if is_test is not None:
            shared = len(np.intersect1d(pairs[is_test], pairs[~is_test]))
        for key in (is_test, times, np.arange(len(pairs))):
            if key is not None:
                kept = _largest_of_each(kept, pairs, key)
        if dropped := repeats.sum() - shared:
            notes.append(
                f"Dropped {count(dropped, 'repeated rating')} of the same user and item, "
                f"keeping the {'last' if times is None else 'latest'}."
            )
        if shared:
            notes.append(f"Dropped {count(shared, 'training rating')} that the test file also has.")

    core = _core(users, items, kept, options)
    if len(core) < len(kept):
        least = (
            f"`min_user_ratings` {options.min_user_ratings} and "
            f"`min_item_ratings` {options.min_item_ratings}"
        )
        if not len(core):
            raise ReprorecError(f"{rows.name}: no rating is left with {least}; lower them")
        before = len(user_ids), len(item_ids)
        users[core], user_ids = number_ids(frame["user"].iloc[core])
        items[core], item_ids = number_ids(frame["item"].iloc[core])
        notes.append(
            f"Dropped {count(len(kept) - len(core), 'rating')}, "
            f"{count(before[0] - len(user_ids), 'user')} and "
            f"{count(before[1] - len(item_ids), 'item')} to reach {least}."
        )
        # The ids that are left may all be numbers, which sort differently.
        kept = core[np.argsort(users[core].astype(np.int64) * len(item_ids) + items[core])]

    values = frame["rating"].to_numpy()[kept]
    scale = Scale.of(values, options.scale)
    if scale.binned:
        notes.append(
            f"The ratings take over {MAX_LEVELS} values, so models that need levels use {BINS} "
            f"equal-width bins from {scale.low:g} to {scale.high:g}. "
            "Errors are measured on the original values."
        )
    times = None if times is None else times[kept]
    about = About(notes=tuple(notes))
    return Ratings(users[kept], items[kept], values, user_ids, item_ids, scale, times, about), kept


def number_ids(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each id's position among the distinct ids, and those: in numeric order if all are whole."""
    codes, ids = pd.factorize(column)
    if pd.api.types.is_integer_dtype(ids):
        order = ids.argsort()
    else:
        text = pa.array(ids.astype("str"))
        order = pc.sort_indices(text).to_numpy()
        if pc.all(pc.match_substring_regex(text, "^-?[0-9]{1,76}$")).as_py():
            short = pc.max(pc.binary_length(text)).as_py() <= 18
            numbers = text.take(order).cast(pa.int64() if short else pa.decimal256(76))
            order = order[pc.sort_indices(numbers).to_numpy()]
    position = np.empty(len(ids), np.int32)
    position[order] = np.arange(len(ids))
    ordered = ids.take(order.astype(np.int64))
    if ordered.dtype == object:
        return position[codes], np.fromiter(map(int, ordered), object)
    return position[codes], ordered.to_numpy(object)


def _largest_of_each(rows: np.ndarray, pairs: np.ndarray, key: np.ndarray) -> np.ndarray:
    """Of `rows`, which are in the order of their pairs, those with their pair's largest key."""
    starts = np.flatnonzero(np.diff(pairs[rows], prepend=-1))
    keys = key[rows]
    largest = np.maximum.reduceat(keys, starts)
    return rows[keys == np.repeat(largest, np.diff(starts, append=len(rows)))]


def _core(
    users: np.ndarray, items: np.ndarray, kept: np.ndarray, options: ReadOptions
) -> np.ndarray:
    """The largest part of the `kept` rows in which all users and items have enough ratings."""
    while max(options.min_user_ratings, options.min_item_ratings) > 1:
        who, what = users[kept], items[kept]
        enough = np.bincount(who)[who] >= options.min_user_ratings
        enough &= np.bincount(what)[what] >= options.min_item_ratings
        if enough.all():
            break
        kept = kept[enough]
    return kept


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
