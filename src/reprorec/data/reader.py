"""Read the tables that users bring: ratings, item titles and a model's predictions."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reprorec.data.cells import read_ids, read_numbers
from reprorec.data.columns import chosen_names, find_columns, named_column
from reprorec.data.names import columns_for
from reprorec.data.own import OwnData, ReadOptions
from reprorec.data.ratings import Ratings
from reprorec.data.rows import Rows, assemble, count, read_rows
from reprorec.data.spreadsheet import unescape
from reprorec.data.table import Table, frame_table, read_table
from reprorec.errors import ReprorecError

PREDICTED = ("prediction", "score")
SETTING = ("repeat", "train_users", "given")


def read_ratings(
    source: Any,
    *,
    user: int | str | None = None,
    item: int | str | None = None,
    rating: int | str | None = None,
    time: int | str | None = None,
    scale: Sequence[float] | None = None,
    encoding: str = "utf-8",
    titles: Path | str | None = None,
    min_user_ratings: int = 1,
    min_item_ratings: int = 1,
) -> Ratings:
    """The ratings in a file (CSV or a relative, or Parquet), a DataFrame or a sparse matrix.

    `user`, `item`, `rating` and `time` pick columns, by name or by position from 1.
    `reprorec.data.own.ReadOptions` documents every option.
    """
    options = ReadOptions.parse(
        {"user": user, "item": item, "rating": rating, "time": time}
        | {"scale": scale, "encoding": encoding, "titles": titles}
        | {"min_user_ratings": min_user_ratings, "min_item_ratings": min_item_ratings}
    )
    return _finish(read_rows(_table(source, options), options), options)[0]


def read_own(spec: OwnData) -> tuple[Ratings, np.ndarray | None]:
    """The ratings of `spec` and, if it has a test file, a mask of those that came from it."""
    train = read_rows(_table(spec.path, spec), spec)
    if spec.test is None:
        return _finish(train, spec)[0], None
    test = read_rows(_table(spec.test, spec), spec)
    if test.frame["rating"].eq(1).all() and not train.frame["rating"].eq(1).all():
        columns = find_columns(_table(spec.test, spec), spec)
        if "rating" not in columns:
            raise ReprorecError(f"{spec.test} has no rating column, but {spec.path} does; add it")

    frames = [train.frame, test.frame]
    for role in ("user", "item"):
        if any(frame[role].dtype == "str" for frame in frames):
            frames = [frame.astype({role: "str"}) for frame in frames]
        elif frames[0][role].dtype != frames[1][role].dtype:
            frames = [frame.astype({role: object}) for frame in frames]
    notes = train.notes + tuple(f"Test file: {note}" for note in test.notes)
    both = Rows(train.name, pd.concat(frames, join="inner", ignore_index=True), notes)
    is_test = np.arange(len(both.frame)) >= len(train.frame)
    ratings, kept = _finish(both, spec, is_test)
    if is_test[kept].all():
        raise ReprorecError(f"{spec.path}: no rating is left that {spec.test} does not also have")
    if not is_test[kept].any():
        raise ReprorecError(
            f"{spec.test}: no rating is left; lower `min_user_ratings` or `min_item_ratings`"
        )
    return ratings, is_test[kept]


def describe(source: Any, **options: Any) -> dict[str, Any]:
    """How `read_ratings` understands `source`, as JSON values."""
    parsed = ReadOptions.parse(options)
    table = _table(source, parsed)
    rows = read_rows(table, parsed)
    ratings = _finish(rows, parsed)[0]
    return {
        "users": ratings.n_users,
        "items": ratings.n_items,
        "ratings": len(ratings),
        "levels": list(ratings.scale.levels),
        "binned": ratings.scale.binned,
        "mean": ratings.mean,
        "separator": table.separator,
        "header": table.header,
        "columns": {role: place + 1 for role, place in find_columns(table, parsed).items()},
        "notes": list(ratings.about.notes),
        "first_rows": rows.frame.head().to_dict("records"),
    }


def read_predictions(path: Path | str) -> pd.DataFrame:
    """A model's output: `user` and `item` as text, and a `prediction`, a `score` or both.

    The whole numbers `repeat`, `train_users` and `given` are there if the file has them, with
    <NA> for an empty cell. Ids lose the apostrophe that `write_csv` may have given them.
    """
    table = read_table(Path(path).expanduser())
    found = {
        role: named_column(table, role, set()) for role in ("user", "item", *PREDICTED, *SETTING)
    }
    columns = {role: place for role, place in found.items() if place is not None}
    if not ({"user", "item"} <= columns.keys() and columns.keys() & set(PREDICTED)):
        raise ReprorecError(
            f"{table.name} needs a header with user, item, and prediction or score; it has "
            + (", ".join(map(repr, table.header)) if table.header else "none")
        )
    frame = pd.DataFrame(
        {
            role: unescape(read_ids(table, columns.pop(role), role).astype("str"))
            for role in ("user", "item")
        }
    ).reset_index(drop=True)
    for role, place in columns.items():
        table.cells[place] = table.cells[place].replace("NA", "")  # R's empty cell
        numbers = read_numbers(table, place, role)
        if np.isnan(numbers).all():
            continue
        if role in SETTING and (wrong := (numbers % 1 > 0) | (abs(numbers) > 2**53)).any():
            raise table.fault(wrong.argmax(), f"{role} must be a whole number")
        frame[role] = pd.array(numbers, "Int64") if role in SETTING else numbers
    if not frame.columns.isin(PREDICTED).any():
        raise ReprorecError(f"{table.name} has a header and no predictions")
    # A missing prediction is judged where it is needed. A missing score would rank last unnoticed.
    if "prediction" not in frame and (empty := frame["score"].isna()).any():
        raise table.fault(empty.argmax(), "no score; fill it in or remove the row")

    keys = [role for role in frame if role not in PREDICTED]
    if not frame.duplicated(keys).any():
        return frame
    for role in frame.columns.intersection(PREDICTED):
        twice = frame[[*keys, role]].dropna(subset=role).drop_duplicates().duplicated(keys)
        if twice.any():
            raise table.fault(
                twice.idxmax(),
                "a second, different value for this user and item; remove it, or tell the two "
                "apart by a column repeat, train_users or given",
            )
    return frame.groupby(keys, as_index=False, sort=False, dropna=False).first()


def _table(source: Any, options: ReadOptions) -> Table:
    if isinstance(source, str | os.PathLike):
        return read_table(Path(source).expanduser(), options.encoding, chosen_names(options))
    if isinstance(source, pd.DataFrame):
        return frame_table("the DataFrame", source)
    if hasattr(source, "tocoo") and source.ndim == 2:
        entries = source.tocoo()
        frame = pd.DataFrame({"user": entries.row, "item": entries.col, "rating": entries.data})
        return frame_table("the matrix's list of entries", frame)
    raise ReprorecError(
        f"cannot read ratings from {type(source).__name__}; "
        "give a path, a pandas DataFrame or a SciPy sparse matrix"
    )


def _finish(
    rows: Rows, options: ReadOptions, is_test: np.ndarray | None = None
) -> tuple[Ratings, np.ndarray]:
    ratings, kept = assemble(rows, options, is_test)
    if options.titles is None:
        return ratings, kept
    known = _read_titles(options.titles.expanduser(), options.encoding)
    titles = {item: known[item] for item in map(str, ratings.item_ids) if known.get(item)}
    if not titles:
        raise ReprorecError(
            f"{options.titles} has a title for none of the items, such as "
            f"{ratings.item_ids[0]!r}; it needs a column of item ids, then one of titles"
        )
    notes = ratings.about.notes
    if untitled := ratings.n_items - len(titles):
        notes += (f"Found no title for {count(untitled, 'item')}.",)
    return replace(ratings, about=replace(ratings.about, notes=notes, titles=titles)), kept


def _read_titles(path: Path, encoding: str) -> dict[str, str]:
    table = read_table(path, encoding, ["id"])
    if table.cells.shape[1] < 2:
        raise ReprorecError(f"{path} needs a column of item ids, then one of titles")
    header = table.header or []
    title = (columns_for("title", header) or [1])[0]
    others = ["" if place == title else name for place, name in enumerate(header)]
    named = [place for place, name in enumerate(others) if name]
    item = (columns_for("item", others) or named or [0])[0]
    ids = read_ids(table, item, "item").astype("str")
    return dict(zip(ids, table.cells[title].astype("str").fillna(""), strict=True))
