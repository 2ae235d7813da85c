"""How a text table is laid out, judged from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from reprorec.data.names import NAMES, columns_for, simplify
from reprorec.errors import ReprorecError

SEPARATORS = {"\t": "tab", "::": "::", ";": "semicolon", ",": "comma", "|": "|", " ": "spaces"}
"""In order of preference, where the first lines fit several."""
NUMBER = r"[-+−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?"
SAMPLE_ROWS = 100
MAX_TITLE_ROWS = 30
SAMPLE_CHARACTERS = 200_000

_SPACED_RATING = re.compile(rf"\s*([^\s,;|]+ +[^\s,;|]+ +|\d+\s+\d+\s+){NUMBER}(\s|$)")

# Reviews can be longer than the csv module's default limit for a cell.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str] | None
    width: int
    """The usual number of cells in a row."""
    skipped: int
    """The number of lines above the first row of data, the header included."""
    title: str
    """The first line of text above the table, if there is one."""


@dataclass(frozen=True)
class _Row:
    line: int
    text: str
    cells: list[str]

    @property
    def has_number(self) -> bool:
        return any(map(_is_number, self.cells))

    @property
    def has_rating(self) -> bool:
        return len(self.cells) > 2 and _is_number(self.cells[2])


def split_rows(text: str, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's first line, from 0, and its cells: None if a quote is not closed properly."""
    if separator == "::":  # MovieLens's format has no quoting.
        yield from enumerate(line.rstrip("\n").split("::") for line in io.StringIO(text))
        return
    lines = io.StringIO(text).readlines()
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    line = 0
    while line < len(lines):
        first = line
        rest = map(lines.__getitem__, range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield line, cells
                line = first + reader.line_num
        except csv.Error:
            # Tab and bar files are often written without quoting, so a stray quote is text.
            yield line, lines[line].rstrip("\n").split(separator) if separator in "\t|" else None
            line += 1


def find_layout(name: str, text: str, chosen: Collection[str] = ()) -> Layout:
    """The layout of `text`. `chosen` are column names that the user has given."""
    sample = text[:SAMPLE_CHARACTERS]
    if not re.search(r'[^\s,;|"]', sample):
        raise ReprorecError(f"{name} is empty")
    lines = sample.split("\n")
    candidates = []
    for separator in SEPARATORS:
        rows = list(islice(_filled_rows(sample, lines, separator), SAMPLE_ROWS))
        body = rows[len(rows) // 2 :]
        widths = Counter(len(row.cells) for row in body)
        width = max(widths, key=lambda count: (widths[count], count), default=0)
        follows_another = _mostly([row.cells[0].endswith((",", ";")) for row in rows])
        if width < 2 or (separator.isspace() and follows_another):
            continue
        named = _named_header(rows, width, chosen)
        if separator == " ":
            rated = [bool(_SPACED_RATING.match(row.text)) for row in rows]
        else:
            rated = [row.has_rating or row.cells[2:3] == [""] for row in rows]
        # Best is a separator that gives a known header, next one that gives ratings.
        fit = 2 if named is not None else int(_mostly(rated) or _mostly(rated[-len(body) :]))
        candidates.append((fit, _layout(separator, rows, body, width, named)))
    if not candidates:
        raise ReprorecError(
            f"{name} has one column only; separate user, item and rating by commas, tabs, "
            "semicolons, :: or spaces"
        )
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _filled_rows(sample: str, lines: list[str], separator: str) -> Iterator[_Row]:
    for line, cells in split_rows(sample, separator):
        cells = [cell.strip() for cell in cells or lines[line].split(separator)]
        if re.search(r"[^\s,;]", "".join(cells)):
            yield _Row(line, lines[line], cells)


def _named_header(rows: list[_Row], width: int, chosen: Collection[str]) -> int | None:
    """The last of the first run of rows with two known column names, unless data is above it."""
    given, found = set(map(simplify, chosen)), None
    for place, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        known = {column for role in NAMES for column in columns_for(role, row.cells)}
        known |= {column for column, cell in enumerate(row.cells) if simplify(cell) in given}
        fits = len(known) >= 2 and len(row.cells) >= width - 1 and not row.has_rating
        if found is not None and (not fits or width == 2):  # A click can look like a header.
            break
        if fits:
            found = place
    above = rows[: found or 0]
    return None if any(_is_data(row, rows[-1]) for row in above) else found


def _is_data(row: _Row, model: _Row) -> bool:
    """Whether `row` has its numbers where a `model` row of data has them."""
    same = list(map(_is_number, row.cells)) == list(map(_is_number, model.cells))
    return same and row.has_number and all(row.cells[:2])


def _layout(
    separator: str, rows: list[_Row], body: list[_Row], width: int, named: int | None
) -> Layout:
    start, has_header = (
        (named, True) if named is not None else _find_start(separator, rows, body, width)
    )
    first = rows[start]
    title = rows[0].text.strip() if start else ""
    if not has_header:
        return Layout(separator, None, width, first.line, title)
    header = first.cells[1:] if separator == " " and first.cells[0] in ("#", "%") else first.cells
    data = rows[start + 1 :]
    # R's write.table gives its quoted row names no heading.
    if data and all(
        len(row.cells) == len(header) + 1 and row.cells[-1] and re.match(r'"\d+"', row.text)
        for row in data
    ):
        header = ["", *header]
    height = 1 + sum(cell.count("\n") for cell in header)
    return Layout(separator, header, max(width, len(header)), first.line + height, title)


def _find_start(separator: str, rows: list[_Row], body: list[_Row], width: int) -> tuple[int, bool]:
    """The first row of a table with no known header, and whether it is a header after all."""
    numeric = [
        column
        for column in range(width)
        if _mostly([_is_number("".join(row.cells[column : column + 1])) for row in body])
    ]
    spaced_numbers = separator == " " and numeric[:2] == [0, 1]
    header = None
    for place, row in enumerate(rows):
        if _is_data(row, body[-1]) and not _counts_columns(row):
            break
        # A title has fewer cells than the data, even if a spreadsheet has padded it.
        filled = sum(map(bool, row.cells[1:]))
        full = len(row.cells) == width and filled >= max(1, sum(map(bool, body[-1].cells[1:])))
        # Words in the place of all numbers are no data, nor is a title such as Ratings of 2024.
        worded = bool(numeric) and (
            not row.has_number or (spaced_numbers and not any(map(_is_number, row.cells[:2])))
        )
        known = not row.has_number and any(
            re.fullmatch(NAMES[role][0], simplify(cell)) for role in NAMES for cell in row.cells
        )
        if full and header is None and (worded or known or _counts_columns(row)):
            header = place
        elif full or header is not None or _starts_data(row, worded):
            break
    else:
        place = 0
    return (place, False) if header is None else (header, True)


def _starts_data(row: _Row, worded: bool) -> bool:
    """Whether a row with cells missing is data all the same."""
    return _is_number(row.cells[0]) or (row.has_rating and not worded)


def _counts_columns(row: _Row) -> bool:
    """Whether this is the header of a data frame without names. 0,1,2 could be a rating."""
    cells = row.cells if row.cells[0] else row.cells[1:]
    return len(row.cells) > 3 and cells == [str(number) for number in range(len(cells))]


def _is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER, cell) is not None


def _mostly(flags: list[bool]) -> bool:
    return 2 * sum(flags) > len(flags)
