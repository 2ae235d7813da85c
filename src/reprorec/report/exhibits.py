"""Tables and charts as plain data. The page, LaTeX, CSV and matplotlib each render these."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reprorec.evaluation.statistics import Estimate

ABSENT = "–"


@dataclass(frozen=True)
class Cell:
    value: float | str | None = None
    form: str = ".3f"
    half: float | None = None
    """Half the width of its interval."""
    mark: str = ""
    """`best`; `tie` if the best does not significantly beat it; or `off` the published value."""
    beside: dict[str, "Cell"] = field(default_factory=dict)
    """Further values that belong to it, by what they are."""
    bars: Sequence[float] = ()
    """Shares, which the page draws in place of the text."""
    floor: float | None = None
    """A smaller value is shown as "less than" this."""

    @property
    def text(self) -> str:
        if self.value is None or isinstance(self.value, str):
            return self.value or ABSENT
        if self.floor and self.value < self.floor:
            return f"<{self.floor:{self.form}}"
        return format(self.value, self.form).replace("-", "−")

    @property
    def interval(self) -> str:
        return "" if self.half is None else f"±{self.half:{self.form.lstrip('+z')}}"


def count(value: float | None) -> Cell:
    return Cell(value, ",.0f")


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell]
    model: str = ""
    group: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Row]
    grouped_by: str = ""
    """The heading of the rows' groups."""
    finding: str = ""
    """What it shows, in a sentence made from the results."""
    prose: Sequence[str] = ()
    """The columns of running text."""

    def __bool__(self) -> bool:
        return bool(self.rows)

    def is_numeric(self, column: int) -> bool:
        return not any(isinstance(row.cells[column].value, str) for row in self.rows)


@dataclass(frozen=True)
class Point:
    x: float
    y: Estimate
    where: str
    """Its x, in words."""


@dataclass(frozen=True)
class Line:
    model: str
    label: str
    points: Sequence[Point]
    published: bool = False
    panel: str = ""
    ringed: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x: str
    y: str
    lines: Sequence[Line]
    finding: str = ""
    ticks: dict[float, str] = field(default_factory=dict)
    log_x: bool = False
    from_zero: bool = False
    share_y: bool = True
    joined: bool = True
    diagonal: bool = False
    form: str = ".4f"

    def __bool__(self) -> bool:
        return any(line.points for line in self.lines)


def exactly(value: float) -> Estimate:
    return Estimate(value, None, 1)
