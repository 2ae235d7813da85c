"""Tables of cells, from text, Parquet or a DataFrame, that know where each row came from."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reprorec.data.layout import SEPARATORS, Layout, find_layout, split_rows
from reprorec.data.text import read_text, reading
from reprorec.errors import ReprorecError


@dataclass(frozen=True)
class Table:
    name: str
    cells: pd.DataFrame
    """Its columns are numbered from 0, and its index holds line or row numbers from 1."""
    header: list[str] | None
    separator: str | None = None
    """The separator's name, if the table was text."""
    notes: tuple[str, ...] = ()

    def fault(self, row: int | np.integer, message: str) -> ReprorecError:
        """An error about the row at this position."""
        unit = "line" if self.separator else "row"
        return ReprorecError(f"{self.name}, {unit} {self.cells.index[row]}: {message}")

    def label(self, column: int) -> str:
        named = self.header and self.header[column]
        return repr(named) if named else f"column {column + 1}"


def read_table(path: Path, encoding: str = "utf-8", chosen: Collection[str] = ()) -> Table:
    """The table in a file. `chosen` are column names that the user has given."""
    if path.suffix.lower() not in (".parquet", ".pq"):
        return parse_table(str(path), read_text(path, encoding), chosen)
    with reading(path):
        path.stat()
        table = frame_table(str(path), pd.read_parquet(path.absolute()))
    for column in table.cells.select_dtypes("str"):
        table.cells[column] = table.cells[column].str.strip()
    return table


def frame_table(name: str, frame: pd.DataFrame) -> Table:
    if named := [level for level in frame.index.names if level and level not in frame.columns]:
        frame = frame.reset_index(named)
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    cells = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    return Table(name, cells, None if unnamed else [str(label) for label in frame.columns])


def parse_table(name: str, text: str, chosen: Collection[str] = ()) -> Table:
    """The table in `text`: trimmed text cells, without empty rows or repeats of the header."""
    layout = find_layout(name, text, chosen)
    above = re.match(rf"(.*\n?){{{layout.skipped}}}", text)
    body = text[above.end() if above else 0 :].rstrip(" \n") + "\n"
    columns, lines = _split_regular(body, layout) or _split_any(name, body, layout)
    columns = [pc.utf8_trim_whitespace(column) for column in columns]
    cells = pd.DataFrame({n: pd.Series(column, dtype="str") for n, column in enumerate(columns)})
    cells.index = lines + layout.skipped + 1

    width = len(layout.header or columns)
    for column in range(width, len(columns)):
        if len(filled := cells.index[cells.pop(column) != ""]):
            raise _too_many_cells(name, filled[0], width)
    for unwanted in filter(None, ([""] * width, layout.header)):
        suspects = cells[cells[0] == unwanted[0]]
        if len(found := suspects.index[(suspects == unwanted).all(axis=1)]):
            cells = cells.drop(found)
    notes = [f"Skipped the text above the table: {layout.title[:60]!r}."] if layout.title else []
    return Table(name, cells, layout.header, SEPARATORS[layout.separator], tuple(notes))


def _split_regular(body: str, layout: Layout) -> tuple[list[pa.Array], pd.Index] | None:
    """The columns and lines of a table with one full row a line, quickly; else None."""
    separator = layout.separator
    quoted = separator != "::" and '"' in body
    data = body.encode()
    if separator == "::":
        data, separator = data.replace(b"::", b"\x1f"), "\x1f"
    elif separator == " " and not quoted:
        data = _single_spaces(data)
    if quoted:
        # Arrow forgives broken quotes, by swallowing them or the lines that follow.
        plain = rf'[^"\n{separator}]' + ("+" if separator == " " else "*")
        pattern = rf'^(("([^"\n]|"")*"|{plain})[\n{separator}])*$'
        if not pc.match_substring_regex(pa.scalar(data, pa.large_binary()), pattern).as_py():
            return None
    names = [str(column) for column in range(layout.width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char=quoted and '"', ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table.columns, pd.RangeIndex(len(table))


def _single_spaces(data: bytes) -> bytes:
    """`data` with one space between cells, and none at either end of a line."""
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    for step in (-1, 1):
        space = codes == ord(" ")
        spare = space & np.roll(space | (codes == ord("\n")), step)
        codes = codes[~spare] if spare.any() else codes
    return codes.tobytes()


def _split_any(name: str, body: str, layout: Layout) -> tuple[list[pa.Array], pd.Index]:
    """The columns and lines of a table whose rows may be short, padded or several lines long."""
    width, flat, lines = layout.width, [], []
    for line, cells in split_rows(body, layout.separator):
        number = line + layout.skipped + 1
        if cells is None:
            raise ReprorecError(
                f'{name}, line {number}: a quote is not closed at the end of its cell; write ""'
                " for a quote inside a quoted cell"
            )
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                raise _too_many_cells(name, number, len(layout.header or range(width)))
            if layout.separator == " " and 2 < len(cells) < width:
                raise ReprorecError(
                    f"{name}, line {number}: {len(cells)} cells, not {width}, and spaces do not "
                    "show which is missing; fill it in, or separate the cells by commas"
                )
            cells = (cells + [""] * width)[:width]
        flat += cells
        lines.append(line)
    columns = [pa.array(flat[column::width], pa.large_string()) for column in range(width)]
    return columns, pd.Index(lines, dtype=np.int64)


def _too_many_cells(name: str, line: int, width: int) -> ReprorecError:
    return ReprorecError(
        f"{name}, line {line}: more cells than the table's {width} columns; "
        "put quotes around a cell that holds the separator"
    )
