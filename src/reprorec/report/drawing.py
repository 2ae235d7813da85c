"""A chart as PDF and SVG, at the width of a paper's column."""

import io
import warnings
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from math import ceil
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Affine2D

from reprorec.report.exhibits import Chart, Line, Point
from reprorec.report.styles import GREY, SLATE, Style

# In points. The layout is fixed, since measuring every label would double the time.
WIDTH, PLOT_HEIGHT, LEFT, RIGHT, BELOW, LEGEND_ROW = 240, 140, 36, 7, 29, 9
LONGEST_LABEL, MOST_MARKERS = 52, 7
DASHES, STEPS = (0, (3, 1.6)), (1, 2, 5, 10)
RC: dict[Any, Any] = {
    "font.size": 6.5,
    "text.parse_math": False,
    "text.color": "#222222",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.linewidth": 0.5,
    "axes.titlesize": 6.5,
    "axes.titley": 1.0,
    "axes.titlepad": 3,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.4,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in (
            ("major.size", 2),
            ("major.width", 0.5),
            ("major.pad", 2),
            ("labelsize", 6),
        )
    },
    "lines.linewidth": 1,
    "lines.markersize": 3.4,
    "lines.markeredgewidth": 0.6,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "reprorec",
}


@dataclass(frozen=True)
class Drawing:
    pdf: bytes
    svg: bytes
    """The groups of line n have the ids `line-n-…`, and its legend entry `key-n-…`."""
    places: list[list[tuple[float, float]]]
    """Where each line's points are in the SVG."""


def _look(style: Style) -> dict[str, Any]:
    colour, marker, filled = style
    size = 5.2 if marker == "*" or isinstance(marker, tuple) else RC["lines.markersize"]
    return {"color": colour, "marker": marker, "ms": size, "mfc": colour if filled else "white"}


def _band(points: list[Point]) -> tuple[list[float], list[float], list[float]]:
    lows = [p.y.mean - (p.y.half or 0) for p in points]
    return [p.x for p in points], lows, [p.y.mean + (p.y.half or 0) for p in points]


def _plot(axes: Axes, chart: Chart, n: int, line: Line, style: Style) -> None:
    points, look = list(line.points), _look(style)
    x, y = [p.x for p in points], [p.y.mean for p in points]
    if line.ringed:
        look |= {"marker": "o", "ms": 7.5, "mfc": "none"}
    elif line.published:
        look |= {"ls": DASHES, "lw": 0.7, "ms": look["ms"] * 0.6, "zorder": 1.9}
    elif not chart.joined:
        look |= {"ls": "none", "ms": look["ms"] * (0.7 if chart.diagonal else 1.3)}
    if chart.joined and len(x) > MOST_MARKERS:
        step = ceil(len(x) / 5)
        look["markevery"] = (n % step, step)
    axes.plot(x, y, gid=f"line-{n}-mean", **look)
    if any(p.y.half for p in points) and not (chart.diagonal or line.ringed):
        band: dict[str, Any] = {"color": style[0], "gid": f"line-{n}-band"}
        if len(x) > 1 and not _bands_flood(chart, line.panel):
            axes.fill_between(*_band(points), alpha=0.13, lw=0, **band)
        else:
            axes.vlines(*_band(points), lw=0.6, **band)


def _y_limits(chart: Chart, panel: str) -> tuple[float, float]:
    """A very wide band is cut off, so that it cannot flatten the curves."""
    lines = [line for line in chart.lines if chart.share_y or line.panel == panel]
    points = [point for line in lines for point in line.points]
    means, (_, lows, highs) = [point.y.mean for point in points], _band(points)
    least, most = 0 if chart.from_zero else min(means), max(means)
    span = most - least or abs(most) / 10 or 1
    low, high = max(min(lows), least - span / 4), min(max(highs), most + span / 4)
    return 0 if chart.from_zero else low - span / 20, high + span / 20


def _bands_flood(chart: Chart, panel: str) -> bool:
    """Whether a band would fill half of the plot's height. Bars then take the bands' place."""
    low, high = _y_limits(chart, panel)
    return any(4 * (p.y.half or 0) > high - low for line in chart.lines for p in line.points)


def _scale(axes: Axes, chart: Chart) -> None:
    if chart.log_x:
        axes.set_xscale("log")
        low, high = axes.get_xlim()
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=STEPS, integer=not chart.diagonal))
    axes.yaxis.set_major_locator(MaxNLocator(8, steps=STEPS))
    if chart.ticks:
        axes.set_xticks(list(chart.ticks), list(chart.ticks.values()))
    axes.set_ylim(_y_limits(chart, axes.get_title()))
    if chart.diagonal:
        limits = min(axes.get_xlim() + axes.get_ylim()), max(axes.get_xlim() + axes.get_ylim())
        axes.plot(limits, limits, color=GREY, lw=0.5, zorder=1)
        axes.set(xlim=limits, ylim=limits)


def _legend(chart: Chart, styles: dict[str, Style]) -> list[tuple[str, str, dict[str, Any]]]:
    """Each entry's id, label and look."""
    entries = {}
    drawn = [(n, line) for n, line in enumerate(chart.lines) if line.points and not line.ringed]
    for n, line in sorted(drawn, key=lambda pair: pair[1].published):
        label = line.label[: LONGEST_LABEL - 1] + "…" if line.label[LONGEST_LABEL:] else line.label
        dashes = "none" if not chart.joined else DASHES if line.published else "-"
        if line.model not in entries:
            entries[line.model] = f"key-{n}", label, _look(styles[line.model]) | {"ls": dashes}
    dashed = any(line.published for _, line in drawn)
    key = [("key-published", "published", {"color": SLATE, "ls": DASHES, "lw": 0.7})]
    return [*entries.values(), *(key if dashed else [])]


@cache
def _width(label: str) -> float:
    font = FontProperties(size=6)
    return 21 + text_to_path.get_text_width_height_descent(label, font, ismath=False)[0]


def _columns(labels: list[str]) -> tuple[int, list[float]]:
    """The fewest rows in which the legend fits, and where each of its columns starts."""
    for rows in range(1, len(labels) + 1):
        widths = [max(map(_width, labels[n : n + rows])) for n in range(0, len(labels), rows)]
        if sum(widths) <= WIDTH:
            break
    return rows, list(accumulate(widths, initial=max(4, (WIDTH - sum(widths)) / 2 + 3)))


def _figure(chart: Chart, styles: dict[str, Style], warning: str) -> tuple[Figure, dict[str, Axes]]:
    panels = list(dict.fromkeys(line.panel for line in chart.lines if line.points))
    legend = _legend(chart, styles)
    rows, starts = _columns([label for _, label, _ in legend])
    bottom, top = rows * LEGEND_ROW + BELOW + 2, 5 + 8 * (panels != [""]) + 7 * bool(warning)
    height = bottom + (WIDTH - LEFT - RIGHT if chart.diagonal else PLOT_HEIGHT) + top

    figure = Figure((WIDTH / 72, height / 72), dpi=72)
    box = {"left": LEFT / WIDTH, "right": 1 - RIGHT / WIDTH, "bottom": bottom / height}
    box |= {"top": 1 - top / height, "wspace": 0.12 if chart.share_y else 0.3}
    grid = figure.subplots(1, len(panels), sharey=chart.share_y, squeeze=False, gridspec_kw=box)
    axes = dict(zip(panels, grid[0], strict=True))
    for n, line in enumerate(chart.lines):
        if line.points:
            _plot(axes[line.panel], chart, n, line, styles[line.model])
    for panel, one in axes.items():
        one.set_title(panel)
        _scale(one, chart)

    points: dict[str, Any] = {"transform": Affine2D().scale(1 / 72) + figure.dpi_scale_trans}
    middle: dict[str, Any] = {"ha": "center", "va": "center"} | points
    figure.text((LEFT + WIDTH - RIGHT) / 2, bottom - 17, chart.x, **middle)
    figure.text(5, (bottom + height - top) / 2, chart.y, rotation=90, **middle)
    figure.text(WIDTH - RIGHT, height - 7, warning, size=5.5, color=SLATE, ha="right", **points)
    for place, (gid, label, look) in enumerate(legend):
        x, y = starts[place // rows], (rows - place % rows) * LEGEND_ROW - 2
        key = Line2D([x, x + 6, x + 12], [y] * 3, markevery=[1], gid=f"{gid}-line", **look | points)
        figure.add_artist(key)
        figure.text(x + 15, y - 2, label, size=6, gid=f"{gid}-text", **points)
    return figure, axes


def draw(chart: Chart, styles: dict[str, Style], warning: str) -> Drawing:
    pdf, svg = io.BytesIO(), io.BytesIO()
    # The defaults keep a user's matplotlibrc out of the report.
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(RC)
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure, axes = _figure(chart, styles, warning)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Title": chart.title})
        figure.savefig(svg, format="svg", metadata={"Date": None, "Title": chart.title})
    places = []
    for line in chart.lines:
        means = [(p.x, p.y.mean) for p in line.points]
        drawn = axes[line.panel].transData.transform(means).tolist() if means else []
        places.append([(x, figure.bbox.height - y) for x, y in drawn])
    return Drawing(pdf.getvalue(), svg.getvalue(), places)
