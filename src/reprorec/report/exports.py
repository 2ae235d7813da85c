"""A table as booktabs LaTeX and as CSV."""

import re
from collections.abc import Iterator
from itertools import groupby

import pandas as pd

from reprorec.report.exhibits import Cell, Row, Table

PACKAGES = r"\usepackage[T1]{fontenc} \usepackage{array,booktabs,graphicx,longtable}"
LINES_A_PAGE, LETTERS_A_LINE = 52, 36
_SYMBOLS = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    **{letter: f"{{{letter}}}" for letter in "[]*"},  # After \\, these would start its arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "–": r"\textendash{}",
    "−": "$-$",
    "±": r"$\pm$",
    "†": r"$\dagger$",
}
_BEYOND_PDFLATEX = "[^ -~\u00a0-\u017e‘’“”—…]|[ĦħĸĿŀŉŦŧ]"


def latex_text(text: str) -> str:
    """pdfLaTeX prints the code of a letter that it lacks; XeLaTeX and LuaLaTeX get the letter."""

    def escaped(letter: str) -> str:
        if letter in _SYMBOLS or not re.match(_BEYOND_PDFLATEX, letter):
            return _SYMBOLS.get(letter, letter)
        code = f"U+{ord(letter):04X}"
        return rf"\ifdefined\Uchar {letter}\else({code})\fi{{}}" if letter.isprintable() else " "

    return re.sub("-(?=-)", "-{}", "".join(map(escaped, text)))


def _latex_cell(cell: Cell) -> str:
    text = latex_text(cell.text)
    text = {"best": rf"\textbf{{{text}}}", "tie": rf"{text}$^\dagger$"}.get(cell.mark, text)
    return text + (rf"\,{{\scriptsize{latex_text(cell.interval)}}}" if cell.interval else "")


def _besides(rows: list[Row], column: int | None = None) -> list[str]:
    cells = [cell for row in rows for n, cell in enumerate(row.cells) if column in (None, n)]
    return list(dict.fromkeys(name for cell in cells for name in cell.beside))


def _with_brackets(texts: list[str]) -> str:
    return latex_text(" ".join(f"({text})" if n else text for n, text in enumerate(texts)))


def _latex_rows(table: Table) -> Iterator[str]:
    for group, rows in groupby(table.rows, lambda row: row.group):
        yield r"\midrule"
        if group:
            yield rf"\multicolumn{{{len(table.columns)}}}{{l}}{{\emph{{{latex_text(group)}}}}} \\"
        for row in rows:
            yield " & ".join(map(_latex_cell, row.cells)) + r" \\"
            if names := _besides([row]):
                values = ([b.text for b in cell.beside.values()] for cell in row.cells[1:])
                label, *cells = (_with_brackets(texts) for texts in (names, *values))
                small = (rf"\scriptsize {cell}" for cell in (rf"\quad {label}", *cells))
                yield " & ".join(small) + r" \\"


def _latex_columns(table: Table, is_long: bool) -> str:
    """A long table cannot be shrunk to fit, so all its wide texts wrap."""
    wrapped = [
        n
        for n, name in enumerate(table.columns)
        if name in table.prose or (is_long and any(row.cells[n].text[20:] for row in table.rows))
    ]
    width = 0.5 / max(len(wrapped), 1) if is_long else 0.36
    paragraph = rf">{{\raggedright\arraybackslash}}p{{{width:.2f}\linewidth}}"
    return "".join(
        paragraph if n in wrapped else "r" if table.is_numeric(n) else "l"
        for n in range(len(table.columns))
    )


def latex(table: Table, label: str) -> str:
    wraps = sum(max(len(cell.text) for cell in row.cells) // LETTERS_A_LINE for row in table.rows)
    is_long = wraps + sum(1 + bool(_besides([row])) for row in table.rows) > LINES_A_PAGE
    columns = _latex_columns(table, is_long)
    # LaTeX numbers the table itself.
    title = re.sub(r"^Table \d\. ", "", table.title)
    caption = rf"\caption{{{latex_text(f'{title}. {table.caption}')}}}\label{{tab:{label}}}"
    head = [r"\toprule", " & ".join(map(latex_text, table.columns)) + r" \\"]
    body = [*_latex_rows(table), r"\bottomrule"]
    if is_long:
        start = rf"{{\scriptsize\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}{{{columns}}}"
        heads = [*head, r"\endfirsthead", *head, r"\midrule", r"\endhead"]
        lines = [start, caption + r" \\", *heads, *body, r"\end{longtable}}"]
    else:
        kind = "table*" if len(table.columns) > 5 or table.prose else "table"
        shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        lines = [rf"\begin{{{kind}}}", r"\centering\small", caption + r"\smallskip", shrink]
        lines += [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}}"]
        lines.append(rf"\end{{{kind}}}")
    return "\n".join([f"% Needs {PACKAGES}", *lines, ""])


def frame(table: Table) -> pd.DataFrame:
    """At full precision, with a column for each interval, mark and value beside."""
    rows = list(table.rows)
    columns: dict[str, list[float | str | None]] = {}
    if table.grouped_by:
        columns[table.grouped_by] = [row.group for row in rows]
    for n, name in enumerate(table.columns):
        cells = [row.cells[n] for row in rows]
        columns[name] = [cell.value for cell in cells]
        if any(cell.half is not None for cell in cells):
            columns[f"{name} half-width"] = [cell.half for cell in cells]
        if any(cell.mark == "best" for cell in cells):
            columns[f"{name} mark"] = [cell.mark for cell in cells]
        for other in _besides(rows, n):
            columns[f"{name} {other}"] = [cell.beside.get(other, Cell()).value for cell in cells]
    return pd.DataFrame(columns, dtype=object)
