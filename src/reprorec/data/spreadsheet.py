"""CSV files in which text stays text, even in a spreadsheet."""

import csv
import re
from pathlib import Path
from typing import Any

import pandas as pd

from reprorec.storage import atomic

_FORMULA = r"'*[ \t\r\n]*[-=+@]"
"""Text that needs an apostrophe. Text that only looks escaped does too, so none is ambiguous."""


def escape(cell: Any) -> Any:
    """`cell`, after an apostrophe if it is text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell


def unescape(cells: pd.Series) -> pd.Series:
    """The texts that `escape` turned into `cells`."""
    return cells.mask(cells.str.match(f"'{_FORMULA}"), cells.str.slice(1))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` as UTF-8, without its index."""
    safe = frame.rename(columns=escape)
    quoting: int = csv.QUOTE_MINIMAL
    for place, (_, cells) in enumerate(frame.items()):
        if pd.api.types.is_numeric_dtype(cells):
            continue
        texts = [cell for cell in cells.unique() if isinstance(cell, str)]
        if any(escape(text) != text for text in texts):
            safe.isetitem(place, cells.astype(object).map(escape))
        # Some spreadsheets start a new cell at these, unless they are quoted.
        if re.search("[;\t\r]", "".join(texts)):
            quoting = csv.QUOTE_NONNUMERIC
    with atomic(path) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n", quoting=quoting)
