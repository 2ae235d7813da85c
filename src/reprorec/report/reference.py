"""`summary.csv`, and whether this run's means lie within the tracked reference run's intervals."""

import hashlib
import json
from collections import defaultdict
from functools import lru_cache

import pandas as pd

from reprorec.data.spreadsheet import unescape
from reprorec.home import HOME
from reprorec.report import words
from reprorec.report.catalogue import AS_PUBLISHED
from reprorec.report.exhibits import Cell, Row, Table, count
from reprorec.report.manifest import Trial
from reprorec.report.measurements import WHERE, WHOLE_NUMBERS
from reprorec.report.run import Key, Run

REFERENCE = HOME / "reports" / "reference" / "summary.csv"
KEY = [*WHERE, "metric", "setup"]
ROUNDING = 1e-6
"""`summary.csv` keeps six decimals."""


def _setup(run: Run, trial: Trial) -> str:
    """A digest of all that must be equal for two means to be comparable. The seed may differ."""
    data = run.data[trial.dataset]
    facts = [
        [data.summary.get(name) for name in ("users", "items", "levels", "by_level")],
        sorted(data.source.files.values()) if data.source.own else None,
        data.protocol("given_n" if "given_n" in trial.tasks else "holdout") | {"repeats": None},
        run.is_quick,
        trial.settings,
    ]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:8]


def summary(run: Run) -> pd.DataFrame:
    """The mean and interval of each trial's headline measurements."""
    rows = []
    for outcome in run.outcomes:
        trial, data = outcome.trial, run.data[outcome.trial.dataset]
        if trial.experiment not in (*AS_PUBLISHED, "beyond"):
            continue
        names, setup = (trial.experiment, trial.dataset, trial.model), _setup(run, trial)
        for key in (key for task in trial.tasks for key in data.headline(task) if key in outcome):
            where = key.train_users, key.given, trial.topics, key.candidates, key.k
            ours = outcome[key]
            rows.append((*names, *where, key.metric, setup, ours.mean, ours.half, ours.repeats))
    frame = pd.DataFrame(rows, columns=[*KEY, "mean", "half_width", "repeats"])
    frame = frame.astype(WHOLE_NUMBERS | {"mean": float, "half_width": float}).round(6)
    return frame.drop_duplicates(KEY).sort_values(KEY, na_position="first")


@lru_cache(1)
def compared(run: Run) -> pd.DataFrame:
    """The means that the reference run has too, with an interval."""
    ours = summary(run)
    theirs = ours.iloc[:0]
    if REFERENCE.exists():
        types = dict.fromkeys(KEY, "str") | WHOLE_NUMBERS
        theirs = pd.read_csv(REFERENCE, dtype=types, keep_default_na=False, na_values=[""])
        theirs = theirs.assign(dataset=unescape(theirs.dataset), model=unescape(theirs.model))
    both = ours.merge(theirs.dropna(subset="half_width"), on=KEY, suffixes=("", "_reference"))
    gap = (both["mean"] - both.mean_reference).abs()
    return both.assign(gap=gap, within=gap <= both.half_width_reference + ROUNDING)


def sentence(run: Run) -> str:
    both = compared(run)
    if not REFERENCE.exists():
        return "There is no reference run to compare with."
    if both.empty:
        return "The reference run has no result with the same data and settings."
    return f"{both.within.sum()} of {len(both)} means lie within the reference run's 95% interval."


def table(run: Run) -> Table:
    titles = {outcome.trial.model: outcome.trial.title for outcome in run.outcomes}
    rows = defaultdict(list)
    for row in compared(run).astype(object).where(pd.notna, None).itertuples():
        key = Key(row.metric, row.train_users, row.given, row.candidates, row.k)
        cells = [
            *map(Cell, (row.experiment, titles[row.model], words.setting(key))),
            Cell(row.mean, ".4f"),
            Cell(row.mean_reference, ".4f", row.half_width_reference),
            count(row.repeats_reference),
            Cell("yes") if row.within else Cell("no", mark="off"),
        ]
        rows[row.dataset].append(Row(cells, row.model, run.data[row.dataset].title))
    return Table(
        "This run beside the reference run",
        "Only means with the same data, protocol and model settings are compared. With another "
        "seed about one in six falls outside by chance, since this run's means vary too.",
        ["Experiment", "Model", "Setting", "This run", "Reference", "Repeats", "Within"],
        [row for group in rows.values() for row in group],
        "Data",
    )
