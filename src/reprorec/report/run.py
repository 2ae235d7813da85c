"""A finished run, as the report reads it. Per-user arrays stay on disk until a test needs them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from reprorec.evaluation.results import Fit, read_fits
from reprorec.evaluation.statistics import Difference, Estimate, PerUser, contrast, estimate
from reprorec.report.catalogue import AS_PUBLISHED, PAPER_SETS
from reprorec.report.manifest import Dataset, Manifest, Trial
from reprorec.storage import read_arrays, read_json

POOLED_USERS = 2_000_000
"""Per-user sums of about this many users, over all trials, stay in memory: 160 bytes each."""


class Key(NamedTuple):
    """Which of a trial's measurements."""

    metric: str
    train_users: int | None = None
    given: int | None = None
    candidates: int | None = None
    k: int | None = None

    @property
    def is_error(self) -> bool:
        """Lower is better."""
        return self.metric.startswith(("mae", "rmse"))


@dataclass(eq=False)
class Outcome:
    """A trial with what it measured."""

    trial: Trial
    values: dict[Key, dict[int, float]] = field(default_factory=dict)
    """By repeat."""
    findings: dict[str, Any] = field(default_factory=dict)
    repeats: frozenset[int] = frozenset()

    def __getitem__(self, key: Key) -> Estimate:
        return estimate(self.values[key].values())

    def __contains__(self, key: Key) -> bool:
        return key in self.values

    def average(self, keys: Sequence[Key]) -> dict[int, float]:
        """The mean over `keys`, in each repeat that has them all."""
        return {
            repeat: fmean(self.values[key][repeat] for key in keys)
            for repeat in sorted(self.repeats)
            if keys and all(repeat in self.values.get(key, ()) for key in keys)
        }

    def fits(self) -> Iterator[Fit]:
        for path in filter(Path.exists, self.trial.results):
            yield from (fit for fit in read_fits(path) if fit.record["topics"] == self.trial.topics)


@dataclass(frozen=True)
class Data:
    """A data set, with what its jobs said of it."""

    source: Dataset
    summary: dict[str, Any]
    splits: dict[str, dict[str, Any]]

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def of_papers(self) -> bool:
        return self.name in PAPER_SETS and not self.source.own

    @property
    def stand_in(self) -> bool:
        return bool(self.summary.get("stand_in"))

    @property
    def title(self) -> str:
        labelled = self.stand_in and "synthetic" not in self.source.title.lower()
        return self.source.title + (" (stand-in)" if labelled else "")

    def protocol(self, name: str) -> dict[str, Any]:
        return self.splits.get(name, {}).get("settings") or {}

    def settings(self, metric: str) -> list[Key]:
        """The given-N settings, from the least information to the most."""
        protocol = self.protocol("given_n")
        sizes = protocol.get("train_users", ())
        return [Key(metric, size, given) for size in sizes for given in protocol["given"]]

    def at_longest(self, metric: str) -> Key:
        """A hold-out metric at the run's longest list and most candidates."""
        protocol = self.protocol("holdout")
        if metric in ("rmse", "fit_seconds", "cold_ratings") or not protocol:
            return Key(metric)
        sampled = metric.endswith(("recall", "precision"))
        candidates = protocol["candidates"][-1] if sampled else None
        return Key(metric, candidates=candidates, k=protocol["list_length"])

    def headline(self, task: str) -> list[Key]:
        """The measurements by which a task is judged."""
        if task == "given_n":
            return self.settings("mae")
        return [self.at_longest("rmse" if task == "rating" else "us_recall")]


def _json(path: Path | None) -> dict[str, Any]:
    return read_json(path) if path and path.exists() else {}


class Run:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest, self.margins = manifest, manifest.margins
        sets = [
            Data(d, _json(d.summary), {name: _json(path) for name, path in d.splits.items()})
            for d in manifest.datasets
        ]
        sets.sort(key=lambda data: (not data.summary, not data.of_papers, not data.source.own))
        self.data = {data.name: data for data in sets}
        self.jobs = [job for job in map(_json, manifest.jobs) if job]
        trials = sorted(manifest.trials, key=lambda trial: trial.own)
        self.outcomes = [o for o in map(_read, trials) if o.values]
        users = max([1, *(data.summary.get("users", 1) for data in self.data.values())])
        self.pooled = lru_cache(max(3, POOLED_USERS // users))(self._pooled)
        self.differences = cache(self._differences)

    @property
    def is_quick(self) -> bool:
        return self.manifest.config.get("preset") == "quick"

    def select(
        self, data: Data, task: str, experiments: tuple[str, ...] = AS_PUBLISHED
    ) -> list[Outcome]:
        return [
            o
            for o in self.outcomes
            if o.trial.dataset == data.name
            and task in o.trial.tasks
            and o.trial.experiment in experiments
        ]

    def by_model(
        self, data: Data, task: str, experiments: tuple[str, ...] = AS_PUBLISHED
    ) -> dict[str, Outcome]:
        return {o.trial.model: o for o in self.select(data, task, experiments)}

    def _pooled(self, outcome: Outcome, repeats: frozenset[int]) -> dict[Key, PerUser]:
        """Each user's totals and weights, summed over `repeats`."""
        data, pooled = self.data[outcome.trial.dataset], dict[Key, PerUser]()
        for fit in outcome.fits():
            record, arrays = fit.record, fit.arrays
            if record["repeat"] not in repeats:
                continue
            setting = record.get("train_users"), record.get("given")
            for row, (metric, candidates) in enumerate(record["per_user"]):
                k = None if setting[0] else data.at_longest(metric).k
                key = Key(metric, *setting, candidates, k)
                if key not in pooled:
                    totals, weights = np.zeros((2, data.summary["users"]), np.float32)
                    pooled[key] = PerUser(totals, weights, metric == "rmse")
                pooled[key].totals[arrays["users"]] += arrays["totals"][row]
                pooled[key].weights[arrays["users"]] += arrays["weights"][row]
        return pooled

    def paired(self, a: Outcome, b: Outcome) -> tuple[dict[Key, PerUser], dict[Key, PerUser]]:
        """Both trials' per-user sums over the repeats that they share."""
        return self.pooled(a, a.repeats & b.repeats), self.pooled(b, a.repeats & b.repeats)

    def _differences(self, a: Outcome, b: Outcome) -> dict[Key, Difference]:
        """a - b, for every measurement that can be tested."""
        ours, theirs = self.paired(a, b)
        found = {key: contrast([ours[key]], [theirs[key]]) for key in ours if key in theirs}
        return {key: difference for key, difference in found.items() if difference}


def _read(trial: Trial) -> Outcome:
    values: dict[Key, dict[int, float]] = defaultdict(dict)
    findings, repeats = dict[str, Any](), set[int]()
    for path in filter(Path.exists, trial.results):
        records, _ = read_arrays(path, "results", prefix="no array")
        for record in records:
            if record["topics"] != trial.topics:
                continue
            setting, repeat = (record.get("train_users"), record.get("given")), record["repeat"]
            for metric, candidates, k, value in record["rows"]:
                values[Key(metric, *setting, candidates, k)][repeat] = value
            findings |= {name: record[name] for name in ("trace", "communities") if name in record}
            repeats.add(repeat)
    return Outcome(trial, dict(values), findings, frozenset(repeats))
