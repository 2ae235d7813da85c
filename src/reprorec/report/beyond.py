"""Beyond the papers: tuned models, today's baselines and ours."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise, product
from math import isclose

import numpy as np

from reprorec.evaluation.statistics import PerUser, estimate
from reprorec.report import scores, words
from reprorec.report.ablations import VARIANTS
from reprorec.report.exhibits import Cell, Chart, Line, Point, Row, Table, count
from reprorec.report.run import Data, Key, Outcome, Run

OF_TODAY = ("recall_full", "ndcg_full", "coverage", "popularity")
LEFT_OUT = {"decoupled-unsmoothed", "decoupled-item-default"}
LEFT_OUT |= {variant for _, _, variant, _ in VARIANTS if variant.endswith("as-printed")}
NOT_IN_PAPERS = ("bias", "pcc-raters", "vs-raters")
BASES = {"bucm-for-ratings": "bucm"}
"""A tuned model's name at the papers' settings, where the two differ."""
ALWAYS_SHOWN = ("decoupled", "bucm", "choice-median", "choice-mf", "choice-ease")
LEADERS, BINS = 4, 5


def _family(outcome: Outcome) -> str:
    return BASES.get(outcome.trial.model, outcome.trial.model)


def _mean(outcome: Outcome, keys: list[Key]) -> float:
    return estimate(outcome.average(keys).values()).mean


def _field(run: Run, data: Data, task: str) -> list[list[Outcome]]:
    """Each model's trials, the tuned one first. The best model comes first."""
    keys, families = data.headline(task), defaultdict(list)
    outcomes = [*run.select(data, task, ("beyond",)), *run.select(data, task)]
    has_news = any(o.trial.experiment == "beyond" or o.trial.own for o in outcomes)
    for outcome in outcomes if has_news else []:
        if outcome.trial.model not in LEFT_OUT and outcome.average(keys):
            families[_family(outcome)].append(outcome)
    loss = scores.losses([o for trials in families.values() for o in trials], keys)
    return sorted(families.values(), key=lambda trials: min(loss[o] for o in trials))


def _settings(outcome: Outcome) -> str:
    trial = outcome.trial
    if trial.tuned or trial.own:
        return "tuned" if trial.tuned else "yours"
    return "default" if trial.experiment == "beyond" or trial.model in NOT_IN_PAPERS else "paper's"


def _seconds(outcome: Outcome, keys: list[Key]) -> float | None:
    times = outcome.average([Key("fit_seconds", key.train_users, key.given) for key in keys])
    return estimate(times.values()).mean if times else None


def _finding(outcomes: list[Outcome], keys: list[Key]) -> str:
    def score(outcome: Outcome) -> str:
        return f"{_mean(outcome, keys):{scores.form_of(keys[0])}}"

    if not (ranked := sorted(outcomes, key=scores.losses(outcomes, keys).__getitem__)):
        return ""
    metric = ("mean " if len(keys) > 1 else "") + words.METRICS[keys[0].metric]
    level = set(map(_family, scores.leaders(outcomes, keys)))
    text = f"{words.has(ranked[0].trial.title, len(level))} the best {metric}: {score(ranked[0])}."
    theirs = next((o for o in ranked if _settings(o) == "paper's"), ranked[0])
    if theirs is not ranked[0]:
        text += f" At the papers' settings the best is {theirs.trial.title}: {score(theirs)}."
    return text


def table(task: str, run: Run, data: Data) -> Table:
    keys, outcomes = data.headline(task), [o for family in _field(run, data, task) for o in family]
    columns: dict[str, list[Cell]] = {}
    for key in keys:
        cells = scores.column(run, outcomes, key)
        first = [Cell(o.values[key].get(0), scores.form_of(key)) for o in outcomes]
        if task == "given_n":
            cells = [replace(c, beside={"first": f}) for c, f in zip(cells, first, strict=True)]
            columns[f"{key.train_users} / {key.given}"] = cells
        else:
            columns |= {words.heading(key.metric): cells, "First repeat": first}
    for metric in OF_TODAY if task == "ranking" else ():
        columns[words.heading(metric)] = scores.column(run, outcomes, data.at_longest(metric))
    if task != "given_n":
        columns["K"] = [count(o.trial.topics) for o in outcomes]
    columns["Fit, s"] = [Cell(_seconds(o, keys), ",.3f") for o in outcomes]
    about = {
        "given_n": "MAE by training users / given items, with the first repeat's below.",
        "rating": "RMSE over all test ratings.",
        "ranking": f"Lists of {data.at_longest('coverage').k}. The full measures rank the whole "
        "catalogue. Coverage is the share of items in anyone's list; popularity is the mean share "
        "of users who rated a listed item.",
    }[task]
    return Table(
        f"{words.capital(words.TASKS[task])} on {data.title}",
        f"{about} {words.repeats(outcomes)} {words.MARKS}",
        ["Model", "Settings", *columns],
        [
            Row([Cell(o.trial.title), Cell(_settings(o)), *cells], o.trial.model)
            for o, *cells in zip(outcomes, *columns.values(), strict=True)
        ],
        finding=_finding(outcomes, keys),
    )


def standings(run: Run) -> list[tuple[str, str]]:
    """Where each of the user's models places in each task, among all that the run has."""
    found = []
    for data, task in product(run.data.values(), words.TASKS):
        keys, field = data.headline(task), _field(run, data, task)
        loss = scores.losses([o for family in field for o in family], keys)
        for outcome, *_ in field:
            if outcome.trial.own:
                rivals = [min(loss[o] for o in family) for family in field if outcome not in family]
                place = 1 + sum(r < loss[outcome] and not isclose(r, loss[outcome]) for r in rivals)
                score = f"{words.METRICS[keys[0].metric]} {_mean(outcome, keys):.3f}"
                name = f"{outcome.trial.title} on {data.title}"
                found.append((name, f"{score}, place {place} of {len(field)}"))
    return found


def _label(outcome: Outcome) -> str:
    tuned = outcome.trial.tuned and outcome.trial.model not in BASES
    return outcome.trial.title + (", tuned" if tuned else "")


def _edges(outcome: Outcome) -> list[int]:
    """The least activity of each group of users; the groups are about equally large."""
    visible = next(outcome.fits()).arrays["visible"]
    return np.unique(np.quantile(visible, np.arange(BINS) / BINS, method="lower")).tolist()


def _by_activity(outcome: Outcome, key: Key, edges: list[int], names: list[str]) -> list[Point]:
    values = defaultdict(list)
    for fit in outcome.fits():
        if fit.record["repeat"] not in outcome.values[key]:
            continue
        row = fit.record["per_user"].index([key.metric, key.candidates])
        users = PerUser(fit.arrays["totals"][row], fit.arrays["weights"][row], key.metric == "rmse")
        groups = np.searchsorted(edges[1:], fit.arrays["visible"], side="right")
        for group in np.unique(groups[users.weights > 0]).tolist():
            values[group].append(users.linearised(groups == group)[0])
    return [Point(n, estimate(values[n]), f"{names[n]} ratings") for n in sorted(values)]


def activity(task: str, run: Run, data: Data) -> Chart:
    shown = [
        family[0]
        for place, family in enumerate(_field(run, data, task))
        if place < LEADERS or family[0].trial.own or _family(family[0]) in ALWAYS_SHOWN
    ]
    keys, lines, ticks = data.headline(task), [], dict[float, str]()
    if shown and task == "given_n":
        keys = [key for key in keys if key.train_users == keys[-1].train_users]
        ticks = {key.given or 0: str(key.given) for key in keys}
        for o in shown:
            points = [Point(key.given or 0, o[key], words.setting(key)) for key in keys]
            lines.append(Line(o.trial.model, _label(o), points))
    elif shown and len(edges := _edges(shown[0])) > 1:
        names = [f"{a}–{b - 1}" if b > a + 1 else str(a) for a, b in pairwise(edges)]
        names.append(f"{edges[-1]}+")
        ticks = dict(enumerate(names))
        for o in shown:
            lines.append(Line(o.trial.model, _label(o), _by_activity(o, keys[0], edges, names)))
    metric = words.heading(keys[0].metric) if keys else ""
    users = f"With {keys[0].train_users} training users" if shown and task == "given_n" else ""
    return Chart(
        f"{metric} by activity on {data.title}",
        f"{users or 'Users in groups of about equal size'}; the leading models, the paper's and "
        f"ours. {words.repeats(shown)}",
        "Ratings of the user that the model saw",
        metric,
        lines,
        ticks=ticks,
    )


def cost(task: str, run: Run, data: Data) -> Chart:
    keys, lines = data.headline(task), []
    for outcome, *_ in _field(run, data, task):
        if seconds := _seconds(outcome, keys):
            point = Point(seconds, estimate(outcome.average(keys).values()), f"{seconds:.3g} s")
            lines.append(Line(outcome.trial.model, _label(outcome), [point]))
    metric = words.heading(keys[0].metric) if keys else ""
    about = "Means over the settings; the time includes prediction." if task == "given_n" else ""
    return Chart(
        f"{metric} against fit time on {data.title}",
        f"Wall time of one fit, without compilation. {about}".strip(),
        "Seconds",
        metric,
        lines,
        log_x=True,
        joined=False,
    )
