"""Columns of scores: each mean with its interval, the best marked, the published value beside."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import isclose
from statistics import fmean

from reprorec.evaluation.statistics import holm
from reprorec.report import words
from reprorec.report.exhibits import Cell
from reprorec.report.published import Published, as_printed
from reprorec.report.run import Data, Key, Outcome, Run


def form_of(key: Key) -> str:
    return ".4f" if key.metric == "rmse" or key.metric.endswith("precision") else ".3f"


def losses(outcomes: Sequence[Outcome], keys: Sequence[Key]) -> dict[Outcome, float]:
    """What orders `outcomes`, lower for better: the mean over the repeats that all have, if any."""
    values = {o: by_repeat for o in outcomes if (by_repeat := o.average(keys))}
    shared = {n for own in values.values() for n in own if all(n in v for v in values.values())}
    return {
        o: fmean(own[n] for n in sorted(shared or own)) * (1 if keys[0].is_error else -1)
        for o, own in values.items()
    }


def leaders(outcomes: Sequence[Outcome], keys: Sequence[Key]) -> list[Outcome]:
    """The best, and any with the same score."""
    loss = losses(outcomes, keys)
    return [o for o in loss if isclose(loss[o], min(loss.values()))]


def marks(run: Run, outcomes: Sequence[Outcome], key: Key) -> dict[Outcome, str]:
    """The best, and those that it does not beat after Holm's correction within the column."""
    leader = next(iter(leaders(outcomes, [key])), None)
    others = [o for o in outcomes if key in o and o is not leader]
    if leader is None or not others or key.metric in ("coverage", "popularity"):
        return {}
    p_values = []
    for other in others:
        gap = run.differences(leader, other).get(key)
        p_values.append(gap.p_differs if gap and (gap.value < 0) == key.is_error else 1.0)
    level = run.margins.significance
    ties = {o: "tie" for o, p in zip(others, holm(p_values), strict=True) if p >= level}
    return ties | {leader: "best"}


def column(
    run: Run, outcomes: Sequence[Outcome], key: Key, published: Sequence[Published] = ()
) -> list[Cell]:
    marked, cells = marks(run, outcomes, key), []
    for outcome in outcomes:
        if key not in outcome:
            cells.append(Cell())
            continue
        ours, data = outcome[key], run.data[outcome.trial.dataset]
        cell = Cell(ours.mean, form_of(key), ours.half, marked.get(outcome, ""))
        for theirs in published:
            if theirs.model == outcome.trial.model and theirs.key_in(data) == key:
                gap = ours.mean - theirs.value
                off = "off" if abs(gap) > theirs.margin(run.margins) else ""
                difference = Cell(gap, f"+z{cell.form}", mark=off)
                beside = {"published": as_printed(theirs.printed), "difference": difference}
                cell = replace(cell, beside=beside)
        cells.append(cell)
    return cells


def who_leads(outcomes: Sequence[Outcome], keys: Sequence[Key]) -> str:
    found = {key: best for key in keys if (best := leaders(outcomes, [key]))}
    if not found or len(outcomes) < 2:
        return ""
    key, best = next(iter(found.items()))
    most, metric = "lowest" if key.is_error else "highest", words.METRICS[key.metric]
    if len(found) == 1:
        value, at = f"{best[0][key].mean:{form_of(key)}}", f" at k = {key.k}" if key.k else ""
        return f"{words.has(best[0].trial.title, len(best))} the {most} {metric}{at}: {value}."
    alone = [best[0].trial.title for best in found.values() if len(best) == 1]
    if not alone:
        return f"Several models share the {most} {metric} in every setting."
    (first, n), *rest = Counter(alone).most_common()
    others = [f"; {title} in {n}" for title, n in rest]
    others += [f"; {tied} tied"] if (tied := len(found) - len(alone)) else []
    share = f"all {n}" if not others else f"{n} of {len(found)}"
    return f"{first} has the {most} {metric} in {share} settings{''.join(others)}."


def in_order(run: Run, data: Data, task: str, models: Sequence[str]) -> list[Outcome]:
    """Those of `models` that ran at the papers' settings, then the user's own."""
    found = run.by_model(data, task)
    return [found[m] for m in models if m in found] + [o for o in found.values() if o.trial.own]
