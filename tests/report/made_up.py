"""Runs whose results are made by hand, in the files that real jobs write."""

import numpy as np

from reprorec.data.catalogue import SOURCES
from reprorec.evaluation.measurement import Measurement
from reprorec.evaluation.results import write_fits
from reprorec.report.manifest import Dataset, Manifest, Margins, Trial
from reprorec.report.run import Run
from reprorec.report.words import title_of
from reprorec.steps import report
from reprorec.steps.fit import as_fit
from reprorec.steps.job import Job
from reprorec.storage import write_json

USERS = 200
MARGINS = Margins(
    significance=0.05,
    equivalence=0.005,
    rmse_close=0.03,
    time_ratio=1.4,
    match_error=0.01,
    match_recall=0.02,
)


def write_report(manifest, **more):
    arguments = {"manifest": manifest.model_dump(mode="json"), **more}
    return report.run(Job("report", "report", "report", "report", arguments, []))


class MadeUp:
    def __init__(self, folder, **config):
        self.folder, self.config = folder, config
        self.datasets, self.protocols, self.trials = [], {}, []
        self.random = np.random.default_rng(0)

    def data(self, name, stand_in="", own=False, missing="", ratings=5000, **protocols):
        title = name if own or name not in SOURCES else SOURCES[name].title
        if missing:
            self.datasets.append(Dataset(name=name, title=title, missing=missing))
            return self
        sizes = [200, 400] if name == "eachmovie" else [100, 200]
        self.protocols[name] = {
            "given_n": {"train_users": sizes, "given": [5, 10, 20]},
            "holdout": {"candidates": [250, 500, 750, 1000], "list_length": 20},
        } | protocols
        stem = self.folder / f"data-{len(self.datasets)}"
        summary = {"users": USERS, "items": 50, "ratings": ratings, "levels": [1, 2]}
        write_json(stem, summary | {"by_level": [1, ratings - 1], "stand_in": stand_in})
        splits = {protocol: stem.with_suffix(f".{protocol}") for protocol in ("given_n", "holdout")}
        for protocol, path in splits.items():
            write_json(path, {"settings": self.protocols[name][protocol]})
        self.datasets.append(Dataset(name=name, title=title, own=own, summary=stem, splits=splits))
        return self

    def _users(self, mean, spread):
        """Each user's value; their mean is exactly `mean`."""
        noise = self.random.normal(0, spread, USERS)
        return mean + noise - noise.mean()

    def _measurements(self, dataset, task, score, spread):
        users, ones = np.arange(USERS), np.ones(USERS)
        if task == "given_n":
            protocol = self.protocols[dataset]["given_n"]
            for size in protocol["train_users"]:
                for given in protocol["given"]:
                    one = Measurement(users, users, {"train_users": size, "given": given})
                    for metric in ("mae", "mae_rounded"):
                        one.add_mean(metric, self._users(score(metric, size, given), spread), ones)
                    yield one
            return
        one, protocol = Measurement(users, users), self.protocols[dataset]["holdout"]
        if task == "rating":
            one.add_mean("rmse", self._users(score() ** 2, spread), ones)
        elif task == "timing":
            one.add("fit_seconds", score())
        for size in protocol["candidates"] if task == "ranking" else ():
            for metric in ("us_recall", "us_precision", "recall", "precision"):
                rise = np.linspace(0, 1, protocol["list_length"] + 1)[1:]
                ends = self._users(score(metric, size), spread)
                one.add_curve(metric, np.outer(ends, rise), ones, size)
        yield one

    def add(self, dataset, task, model, score, repeats=2, drift=0.0, spread=0.005, **trial):
        """`score` is a number, or a function of the metric and setting. Repeat n adds n drifts."""
        fits = []
        for repeat in range(repeats):

            def value(*where, shift=repeat * drift):
                return (score(*where) if callable(score) else score) + shift

            fits += [
                as_fit(measurement, topics=trial.get("topics"), repeat=repeat)
                for measurement in self._measurements(dataset, task, value, spread)
            ]
        path = self.folder / f"trial-{len(self.trials)}.npz"
        write_fits(path, fits)
        experiment = {"given_n": "given-n", "timing": "topics-sweep"}.get(task, "holdout")
        trial = {"experiment": experiment, "title": title_of(model), "tasks": (task,)} | trial
        self.trials.append(Trial(dataset=dataset, model=model, results=(path,), **trial))
        return self

    def manifest(self):
        return Manifest(
            config=self.config,
            margins=MARGINS,
            datasets=self.datasets,
            trials=self.trials,
            left_out=(),
            jobs=(),
            command="snakemake --cores all",
        )

    def run(self):
        return Run(self.manifest())


def _smoothed(_, size, given):
    return 0.78 - given / 1000


AS_CLAIMED = {
    "given_n": {
        "decoupled": _smoothed,
        "decoupled-item-default": _smoothed,
        "decoupled-unsmoothed": lambda *where: _smoothed(*where) + 0.2 / where[2],
        **dict.fromkeys(["pcc", "vs", "pd", "pcc-raters", "vs-raters"], 0.85),
    },
    "ranking": {
        "bucm": 0.5,
        **dict.fromkeys(["item-avg", "top-pop", "pure-svd", "lda", "plsa"], 0.33),
        **dict.fromkeys(["urp-gibbs", "ucm"], 0.36),
    },
    "rating": {
        "bucm": 0.92,
        **dict.fromkeys(["ucm", "ucm-gaussian"], 0.95),
        **dict.fromkeys(["mixture", "gplsa", "urp-boosted", "urp-gibbs", "pmf"], 0.91),
    },
    "timing": {"bucm": 12.0, "urp-gibbs": 10.0},
}


def as_claimed(made, jin, barbieri, drift=0.0, **changes):
    """Results under which every claim holds, but for `changes`: by task, new scores or None."""
    for task, scores in AS_CLAIMED.items():
        dataset = jin if task == "given_n" else barbieri
        topics = {"given_n": None, "rating": 30}.get(task, 20)
        for model, score in (scores | changes.get(task, {})).items():
            if dataset and score is not None:
                made.add(dataset, task, model, score, drift=drift, topics=topics)
    return made
