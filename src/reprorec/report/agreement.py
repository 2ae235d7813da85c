"""Every published value beside ours, and why some differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from reprorec.evaluation.statistics import Estimate
from reprorec.report import words
from reprorec.report.ablations import Change, changes
from reprorec.report.exhibits import Cell, Chart, Line, Point, Row, Table, count
from reprorec.report.published import Published, accuracies, as_printed
from reprorec.report.run import Data, Key, Run

UNEXPLAINED = "unexplained"


@dataclass(frozen=True)
class Pair:
    theirs: Published
    data: Data
    key: Key
    ours: Estimate
    margin: float
    cause: str = ""
    with_cause: float | None = None

    @property
    def gap(self) -> float:
        return self.ours.mean - self.theirs.value

    @property
    def matches(self) -> bool:
        return abs(self.gap) <= self.margin

    @property
    def family(self) -> str:
        return words.METRICS[self.key.metric.removeprefix("us_")]

    @property
    def where(self) -> str:
        return f"{self.theirs.exhibit}: {words.setting(self.key)}"

    def cells(self) -> list[Cell]:
        gap = Cell(self.gap, "+z.4f", mark="" if self.matches else "off")
        return [Cell(self.ours.mean, ".4f", self.ours.half), as_printed(self.theirs.printed), gap]


def _grouped(pairs: Iterable[Pair], by: Callable[[Pair], Hashable]) -> list[list[Pair]]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[by(pair)].append(pair)
    return list(groups.values())


def _lands(pair: Pair, change: Change) -> float | None:
    """Our value with `change`, if that matches. It must close half of the gap too, so that a
    change with no real effect cannot explain a value just past the margin."""
    if (change.base.trial.model, change.task) != (pair.theirs.model, pair.theirs.task):
        return None
    if not (means := change.on_same_repeats([pair.key])):
        return None
    effect = means[2].mean
    lands = abs(pair.gap + effect) <= min(pair.margin, abs(pair.gap) / 2)
    return pair.ours.mean + effect if lands else None


def _explained(pairs: list[Pair], tried: list[Change]) -> list[Pair]:
    """Of several changes that land on a value, the one that lands on the most is its cause."""
    landings = [
        {}
        if pair.matches
        else {c.words: value for c in tried if (value := _lands(pair, c)) is not None}
        for pair in pairs
    ]
    reach, explained = Counter(cause for landed in landings for cause in landed), []
    for pair, landed in zip(pairs, landings, strict=True):
        cause = max(landed, key=reach.__getitem__, default="" if pair.matches else UNEXPLAINED)
        explained.append(replace(pair, cause=cause, with_cause=landed.get(cause)))
    return explained


@lru_cache(1)
def pairs(run: Run) -> list[Pair]:
    """The published values that this run measured."""
    found = list[Pair]()
    for data in (data for data in run.data.values() if data.of_papers):
        outcomes, measured = {task: run.by_model(data, task) for task in words.TASKS}, []
        for theirs in (p for p in accuracies() if p.dataset == data.name):
            outcome, key = outcomes[theirs.task].get(theirs.model), theirs.key_in(data)
            if outcome and key in outcome:
                measured.append(Pair(theirs, data, key, outcome[key], theirs.margin(run.margins)))
        found += _explained(measured, [c for c in changes(run, data) if c.kind != "part"])
    return found


def by_family(run: Run) -> list[tuple[str, int, int]]:
    """The metric, how many of its values match, and how many were measured."""
    groups = _grouped(pairs(run), lambda pair: pair.family)
    return [(group[0].family, sum(p.matches for p in group), len(group)) for group in groups]


def sentence(run: Run) -> str:
    if not (measured := pairs(run)):
        return ""
    matched, rest = sum(p.matches for p in measured), len(accuracies()) - len(measured)
    text = f"We match {matched:,} of the {len(measured):,} published values that this run measured"
    return text + (f"; {rest:,} more were not measured." if rest else ".")


def margins(run: Run) -> str:
    return (
        f"A value matches within {run.margins.match_error:g} (MAE, RMSE) or "
        f"{run.margins.match_recall:g} (recall). A precision may differ by the same share as "
        "its recall."
    )


def agreement(run: Run) -> Table:
    rows = []
    for group in _grouped(pairs(run), lambda pair: pair.theirs.exhibit):
        first, gaps = group[0], [abs(pair.gap) for pair in group]
        names = first.theirs.exhibit, words.heading(first.key.metric)
        counts = count(len(group)), count(sum(pair.matches for pair in group))
        sizes = Cell(sum(gaps) / len(gaps), ".4f"), Cell(max(gaps), ".4f")
        rows.append(Row([*map(Cell, names), *counts, *sizes], group=first.data.title))
    columns = ["Exhibit", "Metric", "Values", "Matched", "Mean gap", "Largest"]
    return Table("Agreement by table and figure", margins(run), columns, rows, "Data")


def every_value(run: Run) -> Table:
    rows = []
    for pair in pairs(run):
        model, group = pair.theirs.model, f"{pair.theirs.exhibit}, {pair.data.title}"
        names = Cell(words.title_of(model)), Cell(words.setting(pair.key))
        rows.append(Row([*names, *pair.cells(), Cell(pair.cause or "matches")], model, group))
    columns = ["Model", "Setting", "Ours", "Published", "Difference", "Match or cause"]
    title = "Every published value beside ours"
    return Table(title, margins(run), columns, rows, "Exhibit", prose=columns[-1:])


def differences(run: Run) -> Table:
    off, rows = [pair for pair in pairs(run) if not pair.matches], []
    off.sort(key=lambda pair: (list(run.data).index(pair.data.name), pair.theirs.model))
    for group in _grouped(off, lambda pair: (pair.data.name, pair.theirs.model, pair.cause)):
        worst = max(group, key=lambda pair: abs(pair.gap))
        model, cause = worst.theirs.model, words.capital(worst.cause)
        if worst.with_cause is not None:
            cause += f": {worst.with_cause:.4f}"
        cells = [Cell(words.title_of(model)), count(len(group)), Cell(worst.where), *worst.cells()]
        rows.append(Row([*cells, Cell(cause)], model, worst.data.title))
    open_ = sum(pair.cause == UNEXPLAINED for pair in off)
    return Table(
        "Values that we do not match",
        "Each row counts a model's values with one cause, and shows the furthest. A cause is a "
        "tested change whose effect, added to our mean, lands within the margin and closes at "
        "least half of the gap. It could explain the value; it does not prove what the authors "
        "did. On a stand-in, the data itself may be the cause.",
        ["Model", "Values", "Furthest", "Ours", "Published", "Difference", "Cause"],
        rows,
        "Data",
        f"Outside the margin: {words.several(len(off), 'value')}. With a tested cause: "
        f"{len(off) - open_}. Unexplained: {open_}.",
        prose=["Furthest", "Cause"],
    )


def scatter(run: Run) -> Chart:
    lines = []
    for group in _grouped(pairs(run), lambda pair: pair.theirs.model):
        points = [
            Point(
                p.theirs.value, p.ours, f"{p.data.title}, {p.where}, published {p.theirs.printed}"
            )
            for p in group
        ]
        lines.append(Line(group[0].theirs.model, words.title_of(group[0].theirs.model), points))
    sets = [pair.data.title for pair in pairs(run)]
    return Chart(
        "Measured against published",
        f"Every value on {words.listing(sets or [''])}. A point on the diagonal matches exactly.",
        "Published",
        "Measured",
        lines,
        joined=False,
        diagonal=True,
    )
