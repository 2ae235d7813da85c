"""A table's columns as ids, numbers or times."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types
from pandas.tseries.api import guess_datetime_format

from reprorec.data.layout import NUMBER
from reprorec.data.table import Table

_TIME_REMEDY = "write dates as 2024-01-31, or set `time` to another column, or to 0 for none"


def read_ids(table: Table, column: int, role: str) -> pd.Series:
    """Ids as text, or as integers if they were typed as whole numbers."""
    ids = table.cells[column]
    if isinstance(ids.dtype, pd.CategoricalDtype):
        ids = ids.astype(object)
    missing = (ids.isna() | (ids == "")).to_numpy(bool)
    if missing.any():
        raise table.fault(missing.argmax(), f"no {role} id; fill it in or remove the row")
    if types.is_integer_dtype(ids):
        return ids
    if types.is_float_dtype(ids):
        inexact = (np.spacing(np.abs(ids.to_numpy())) > 1) | (ids % 1 != 0).to_numpy(bool)
        if inexact.any():
            row = inexact.argmax()
            raise table.fault(
                row, f"the {role} id {ids.iloc[row]} is a float; store ids as integers or text"
            )
        return ids.astype(np.int64)
    if ids.dtype == object and types.infer_dtype(ids) == "integer":
        return ids
    ids = ids.astype("str")
    # Rows have lines to themselves unless a quoted cell spans several.
    if not isinstance(ids.index, pd.RangeIndex):
        broken = ids.str.contains("\n", regex=False).to_numpy()
        if broken.any():
            raise table.fault(broken.argmax(), f"the {role} id spans lines; check the quotes")
    return ids


def read_numbers(table: Table, column: int, role: str) -> np.ndarray:
    """Finite numbers, and NaN for empty cells."""
    cells = table.cells[column]
    if types.is_numeric_dtype(cells) and not types.is_complex_dtype(cells):
        numbers = cells.to_numpy(np.float64, na_value=np.nan)
        wrong = np.isinf(numbers)
    elif (plain := _cast(cells, pa.float64())) is not None:
        numbers = plain.to_numpy()
        wrong = ~np.isfinite(numbers)
    else:
        codes, texts = _distinct(cells)
        # 1,234 is a thousand to some, and only a semicolon file or a 3,5 says that it is not.
        commas = texts[texts.str.contains(",", regex=False)]
        grouped = commas.str.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
        if len(commas) and grouped.all() and table.separator != "semicolon":
            raise table.fault(
                (codes == commas.index[0]).argmax(),
                f"the comma in the {role} {commas.iloc[0]!r} may mark decimals or thousands; "
                "write a point, or nothing",
            )
        values = _parse_numbers(texts)
        numbers, wrong = values[codes], (~np.isfinite(values) & (texts != "").to_numpy())[codes]
    if wrong.any():
        row = wrong.argmax()
        raise table.fault(
            row,
            f"the {role} {str(cells.iloc[row])[:40]!r} in {table.label(column)} is not a finite "
            "number; correct it or remove the row",
        )
    return numbers + 0.0  # -0.0 is no level of its own.


def read_times(table: Table, column: int) -> np.ndarray:
    """Numbers as they are, dates as seconds since 1970 in UTC, and NaN for empty cells."""
    cells = table.cells[column]
    if types.is_datetime64_any_dtype(cells):
        return _seconds(cells)
    if types.is_integer_dtype(cells) and not cells.hasnans:
        return cells.to_numpy(np.int64)
    if types.is_numeric_dtype(cells):
        return read_numbers(table, column, "time")
    cells = cells.astype("str")
    if (whole := _cast(cells, pa.int64())) is not None:
        return whole.to_numpy()
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        if (dates := _cast(cells, kind)) is not None:
            return _seconds(dates)

    codes, texts = _distinct(cells)
    filled = (texts != "").to_numpy()
    times = _parse_numbers(texts)
    if 2 * np.isfinite(times).sum() < filled.sum():
        times = _parse_dates(texts, _day_comes_first(table, codes, texts))
    wrong = (~np.isfinite(times) & filled)[codes]
    if wrong.any():
        row = wrong.argmax()
        raise table.fault(row, f"{cells.iloc[row][:40]!r} is not a time; {_TIME_REMEDY}")
    return times[codes]


def _cast(cells: pd.Series, kind: pa.DataType) -> pd.Series | None:
    """The quick way, for text in which every cell is a plain value of this kind; else None."""
    if cells.dtype != "str" or cells.hasnans:
        return None
    try:
        pa.array(cells.iloc[:100]).cast(kind)  # A cast that fails in every cell is slow.
        return pa.array(cells).cast(kind).to_pandas()
    except pa.ArrowInvalid:
        return None


def _distinct(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each cell's position among the distinct texts, and those texts."""
    codes, texts = pd.factorize(cells.astype("str").fillna(""))
    return codes, pd.Series(texts).str.strip()


def _parse_numbers(texts: pd.Series) -> np.ndarray:
    plain = texts.where(texts.str.fullmatch(NUMBER)).str.replace(",", ".").str.replace("−", "-")
    return pa.array(plain).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _day_comes_first(table: Table, codes: np.ndarray, texts: pd.Series) -> bool:
    """Whether dates such as 01/02/2024 start with the day, as the column as a whole shows."""
    start = r"^([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.].*"
    dates = texts[texts.str.match(start)]
    first, second = (
        dates.str.replace(start, part, regex=True).astype(int) for part in (r"\1", r"\2")
    )
    if (first == second).all():
        return False
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first != month_first:
        return bool(day_first)
    if not month_first and dates.str.match(r"[0-9]+\.").all():
        return True
    unclear = (first != second).idxmax()
    raise table.fault(
        (codes == unclear).argmax(),
        f"{texts[unclear]!r} may start with the day or the month; {_TIME_REMEDY}",
    )


def _parse_dates(texts: pd.Series, day_first: bool) -> np.ndarray:
    """Seconds by the quickest format that fits each text, and NaN where none does."""
    times = np.full(len(texts), np.nan)
    # Without a year, pandas would fill in today's date.
    dated = texts.str.contains(r"[0-9]{4}|\w+[-/. ]+\w+[-/., ]+[0-9]{2}").to_numpy()
    if not dated.any():
        return times
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guess = guess_datetime_format(texts.iloc[dated.argmax()], day_first)
        for form in filter(None, ("ISO8601", guess, "mixed")):
            left = dated & np.isnan(times)
            dates = pd.to_datetime(
                texts[left], format=form, dayfirst=day_first, utc=True, errors="coerce"
            )
            times[left] = _seconds(dates)
    return times


def _seconds(dates: pd.Series) -> np.ndarray:
    since = pd.to_datetime(dates, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return since.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
