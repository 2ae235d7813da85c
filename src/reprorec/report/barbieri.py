"""The exhibits of Barbieri et al. (2011)."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from reprorec.evaluation.statistics import estimate
from reprorec.report import scores, words
from reprorec.report.catalogue import CURVES, SAMPLERS
from reprorec.report.exhibits import Cell, Chart, Line, Point, Row, Table, count, exactly
from reprorec.report.published import Published, fit_times, printed_in
from reprorec.report.run import Data, Key, Outcome, Run

SWEEP = ("topics-sweep",)


def _label(outcome: Outcome) -> str:
    return words.with_topics(outcome.trial.title, outcome.trial.topics)


def _is_movielens(data: Data) -> bool:
    return data.of_papers and data.name == "ml-1m"


def _figure_2(letter: str, data: Data) -> str:
    on_netflix = data.of_papers and data.name == "netflix"
    return f"Figure 2{'efgh'['abcd'.index(letter)] if on_netflix else letter}"


def table_2(run: Run, data: Data) -> Table:
    key, published = Key("rmse"), printed_in("Table 2", data)
    outcomes, rows = [o for o in run.select(data, "rating") if key in o], []
    topics = {p.model: p.topics for p in published}
    for outcome, cell in zip(outcomes, scores.column(run, outcomes, key, published), strict=True):
        trial, theirs = outcome.trial, topics.get(outcome.trial.model, outcome.trial.topics)
        k = Cell(
            trial.topics, "d", beside={} if theirs == trial.topics else {"published": count(theirs)}
        )
        beside = [cell.beside.get(name, Cell()) for name in ("published", "difference")]
        cells = [Cell(trial.title), replace(cell, beside={}), *(beside if published else []), k]
        rows.append(Row(cells, trial.model))
    return Table(
        words.numbered("Table 2", data, bool(published)),
        f"RMSE of the probabilistic models. {words.repeats(outcomes)} {words.MARKS}",
        ["Model", "RMSE", *(["Published", "Difference"] if published else []), "Topics"],
        rows,
        finding=scores.who_leads(outcomes, [key]),
    )


def _curves(
    outcomes: list[Outcome],
    keys: list[Key],
    published: list[Published],
    x_of: Callable[[Key], int | None],
) -> list[Line]:
    def points(values: dict[Key, float] | Outcome, keys: list[Key]) -> list[Point]:
        means = [(key, values[key]) for key in keys if key in values]
        return [
            Point(x_of(key) or 0, exactly(y) if isinstance(y, float) else y, words.setting(key))
            for key, y in means
        ]

    lines = [Line(o.trial.model, _label(o), points(o, keys)) for o in outcomes]
    for model in dict.fromkeys(p.model for p in published):
        theirs = [p for p in published if p.model == model]
        values = {p.key: p.value for p in theirs}
        label = words.with_topics(words.title_of(model), theirs[0].topics)
        lines.append(Line(model, label, points(values, list(values)), published=True))
    return lines


def _caption(about: str, outcomes: list[Outcome]) -> str:
    return f"{about} {words.repeats(outcomes) or 'Published curves only: ours are missing.'}"


def _or_all(data: Data, key: Key) -> str:
    items = data.summary["items"]
    return f" (at most the {items:,} items that there are)" if items < (key.candidates or 0) else ""


def figure_2(letter: str, run: Run, data: Data) -> Chart:
    last, number = data.at_longest(CURVES[letter]), _figure_2(letter, data)
    outcomes, printed = run.select(data, "ranking"), printed_in(number, data)
    published = [p for p in printed if not outcomes or p.key_in(data).candidates == last.candidates]
    keys = [last._replace(k=k + 1) for k in range(last.k or 0)]
    among = f", among {last.candidates:,} candidates{_or_all(data, last)}" if outcomes else ""
    return Chart(
        words.numbered(number, data, bool(printed)),
        _caption(f"{words.heading(last.metric)} against the length of the list{among}.", outcomes),
        "List length k",
        words.heading(last.metric),
        _curves(outcomes, keys, published if outcomes or data.source.missing else [], _length),
        scores.who_leads(outcomes, [last]),
        from_zero=True,
    )


def _length(key: Key) -> int | None:
    return key.k


def figure_3(letter: str, run: Run, data: Data) -> Chart:
    last, number = data.at_longest(CURVES[letter]), f"Figure 3{letter}"
    outcomes, printed = run.select(data, "ranking"), printed_in(number, data)
    published = [p for p in printed if (p.key.k == last.k if outcomes else data.source.missing)]
    keys = [last._replace(candidates=n) for n in data.protocol("holdout").get("candidates", ())]
    sizes = {key.candidates or 0 for key in [*keys, *(p.key for p in published)]}
    at, limit = (f" at k = {last.k}", _or_all(data, last)) if outcomes else ("", "")
    about = f"{words.heading(last.metric)}{at} against the number of candidates{limit}."
    return Chart(
        words.numbered(number, data, bool(printed)),
        _caption(about, outcomes),
        "Candidates",
        words.heading(last.metric),
        _curves(outcomes, keys, published, lambda key: key.candidates),
        scores.who_leads(outcomes, keys),
        ticks={n: f"{n:,}" for n in sorted(sizes)},
    )


def _against_topics(outcomes: list[Outcome], key: Key, panel: str = "") -> list[Line]:
    measured = sorted(
        (o for o in outcomes if key in o and o.trial.topics),
        key=lambda o: (o.trial.model, o.trial.title, o.trial.topics),
    )
    return [
        Line(
            model,
            title,
            [Point(o.trial.topics or 0, o[key], f"K = {o.trial.topics}") for o in group],
            panel=panel,
        )
        for (model, title), group in groupby(measured, lambda o: (o.trial.model, o.trial.title))
    ]


def _ticks(lines: list[Line]) -> dict[float, str]:
    return {point.x: f"{point.x:g}" for line in lines for point in line.points}


def figure_4(run: Run, data: Data) -> Chart:
    outcomes = run.select(data, "timing", SWEEP)
    times = fit_times(data) if outcomes else {}
    lines = _against_topics(outcomes, Key("fit_seconds"), "Ours" if times else "")
    for model, seconds in times.items():
        points = [Point(k, exactly(value), f"K = {k}") for k, value in seconds.items()]
        lines.append(Line(model, words.title_of(model), points, True, "Published"))
    note = " The published times are read from the picture; only their ratio carries over."
    return Chart(
        words.numbered("Figure 4", data, _is_movielens(data)),
        f"Wall time of one fit. {words.repeats(outcomes)}{note if times else ''}",
        "Topics K",
        "Seconds",
        lines,
        ticks=_ticks(lines),
        from_zero=True,
        share_y=False,
        form=".2f",
    )


def sweep(task: str, run: Run, data: Data) -> Chart:
    (key,), outcomes = data.headline(task), run.select(data, task, SWEEP)
    if task == "ranking":  # It ranks exactly as BUCM does, and would hide that curve.
        outcomes = [o for o in outcomes if o.trial.model != "bucm-as-printed"]
    repeats = frozenset().union(*(o.repeats for o in outcomes))
    swept, lines = _against_topics(outcomes, key), []
    chosen = {o.trial.model: o for o in run.select(data, task) if o.trial.topics and key in o}
    for line in swept:
        points = {point.x: point for point in line.points}
        if (outcome := chosen.get(line.model)) and (k := outcome.trial.topics):
            values = [value for n, value in outcome.values[key].items() if n in repeats]
            points[k] = Point(k, estimate(values), f"K = {k}, as in the tables")
            lines.append(replace(line, points=[points[k]], ringed=True))
        lines.append(replace(line, points=[points[x] for x in sorted(points)]))
    finding, ticks = "", _ticks(swept)
    ticks |= {k: label for k, label in _ticks(lines).items() if not min(ticks) < k < max(ticks)}
    if best := scores.leaders(outcomes, [key]):
        who = words.has(f"{best[0].trial.title} at K = {best[0].trial.topics}", len(best))
        value = f"{best[0][key].mean:{scores.form_of(key)}}"
        finding = f"{who} the best {words.METRICS[key.metric]}: {value}."
    return Chart(
        f"{words.heading(key.metric)} against K on {data.title}",
        "A ring marks the K of the tables and figures above: by default, the paper's choice. "
        + words.repeats(outcomes),
        "Topics K",
        words.capital(words.setting(key)),
        lines,
        finding,
        ticks,
        log_x=True,
    )


def ranking(run: Run, data: Data) -> Table:
    keys = [data.at_longest(metric) for metric in CURVES.values()]
    outcomes = [o for o in run.select(data, "ranking") if any(key in o for key in keys)]
    columns = [
        scores.column(run, outcomes, key, printed_in(_figure_2(letter, data), data))
        for letter, key in zip(CURVES, keys, strict=True)
    ]
    return Table(
        f"The longest lists on {data.title}",
        f"The right-hand ends of the curves, at k = {keys[0].k}. K is in brackets. "
        f"{words.repeats(outcomes)} {words.MARKS}",
        ["Model", *map(words.heading, CURVES.values())],
        [
            Row([Cell(_label(outcome)), *cells], outcome.trial.model)
            for outcome, *cells in zip(outcomes, *columns, strict=True)
        ],
    )


def convergence(run: Run, data: Data) -> Chart:
    lines = []
    for outcome in scores.in_order(run, data, "ranking", SAMPLERS):
        if trace := outcome.findings.get("trace"):
            points = [Point(n, exactly(value - trace[0][1]), f"sweep {n}") for n, value in trace]
            thinned = points[: -1 : -(-len(points) // 60)] + points[-1:]
            lines.append(Line(outcome.trial.model, _label(outcome), thinned))
    return Chart(
        f"The samplers' convergence on {data.title}",
        "Log-likelihood per rating on a sample of the first repeat's training ratings, less its "
        "first value. The models explain different things: compare shapes, not heights.",
        "Sweep",
        "Gain in log-likelihood",
        lines,
    )


def communities(run: Run, data: Data) -> Table:
    bucm = run.by_model(data, "ranking").get("bucm")
    found, rows = bucm.findings.get("communities", []) if bucm else [], []
    for number, community in enumerate(found, 1):
        shares = community["levels"]
        habits = Cell(" / ".join(f"{100 * share:.0f}" for share in shares), bars=shares)
        sizes = Cell(community["share"], ".1%"), count(community["users"])
        ratings = Cell(community["mean"], ".2f"), habits
        rows.append(Row([count(number), *sizes, *ratings, Cell("; ".join(community["items"]))]))
    means, levels = [c["mean"] for c in found] or [0], data.summary.get("levels", [0])
    return Table(
        f"BUCM's communities on {data.title}",
        "First repeat, largest first. Users are those who belong to it more than to any other. "
        f"Levels gives the percentage of its ratings at each level, {levels[0]:g} to "
        f"{levels[-1]:g}. An item with no title shows its id.",
        ["No.", "Ratings", "Users", "Mean", "Levels", "Most chosen items"],
        rows,
        finding=f"Their mean ratings run from {min(means):.2f} to {max(means):.2f}."
        * (len(levels) > 1),
        prose=["Most chosen items"],
    )
