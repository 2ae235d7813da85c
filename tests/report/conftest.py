import os
import shutil
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import pytest
from report.made_up import MARGINS, MadeUp, as_claimed, write_report

from reprorec.models.registry import MODELS
from reprorec.report.manifest import Ablation, Dataset, Manifest, Trial
from reprorec.steps import fit, read, split
from reprorec.steps.job import Job
from reprorec.steps.usage import usage
from reprorec.storage import write_json

ODD = ["<script>alert(1)</script>", "=1+1", "50% & $x_1$ \\ {#^~} 映画", "[_a]"]


@dataclass
class Written:
    folder: Path
    manifest: Manifest
    files: list[str]
    closing: list[str]


@pytest.fixture(scope="session")
def program():
    def find(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def papers(tmp_path_factory):
    """Made-up results under the papers' names, with a stand-in, a missing set and odd names."""
    folder = tmp_path_factory.mktemp("papers")
    made = MadeUp(folder, own_models=dict.fromkeys(ODD))
    made.data("eachmovie", stand_in="A part.").data("ml-1m").data("netflix", missing="Put it here.")
    as_claimed(made, "eachmovie", "ml-1m", drift=0.002)
    for name in ODD:
        made.add("ml-1m", "ranking", name, 0.2, repeats=1, own=True)
    part = Ablation(kind="part", task="ranking", model="choice-ease", settings={}, change="less")
    made.add("ml-1m", "ranking", "choice-ease", 0.6, experiment="beyond", tuned=True)
    made.add("ml-1m", "ranking", "less", 0.58, repeats=1, experiment="ablation", ablation=part)
    with chdir(folder):
        return Written(folder, made.manifest(), **write_report(made.manifest()))


def _step(step, name, inputs=(), **arguments):
    job = Job("stage", name, name, "", arguments, [str(done.arrays) for done in inputs])
    write_json(job.summary, step.run(job) | {"usage": usage(job, 1.0)})
    return job


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """The real steps on synthetic data: a quick run in which one model failed."""
    folder, name, trials = tmp_path_factory.mktemp("generated"), ODD[0], []
    protocols = {
        "given_n": {"train_users": [40], "given": [3, 6], "repeats": 2},
        "holdout": {"repeats": 1, "candidates": [20, 40], "list_length": 5},
    }
    models = [
        ("given-n", "decoupled", ("given_n",), {}),
        ("given-n", "pcc", ("given_n",), {}),
        ("holdout", "top-pop", ("ranking",), {}),
        ("holdout", "bucm", ("rating", "ranking"), {"topics": 3, "sweeps": 10}),
        ("topics-sweep", "bucm", ("rating", "timing"), {"topics": 2, "sweeps": 10}),
        ("beyond", "bias", ("rating",), {}),
    ]
    with chdir(folder):
        data = _step(read, "data", synthetic={"users": 120, "items": 60, "ratings": 2500}, seed=0)
        common = {"seed": 0, "dataset": name}
        splits = {
            protocol: _step(split, protocol, [data], protocol=protocol, settings=settings, **common)
            for protocol, settings in protocols.items()
        }
        jobs = [data, *splits.values()]
        for experiment, model, tasks, settings in models:
            protocol, topics = (
                "given_n" if "given_n" in tasks else "holdout",
                settings.get("topics"),
            )
            fits = [
                {"settings": settings, "topics": topics, "repeat": n, "ranks": "ranking" in tasks}
                for n in range(protocols[protocol]["repeats"])
            ]
            paths = {"model": MODELS[model].target, "shared": [None] * len(fits), "races": {}}
            inputs = [data, splits[protocol]]
            jobs.append(_step(fit, f"fit-{len(jobs)}", inputs, fits=fits, paths=paths, **common))
            where = {"experiment": experiment, "dataset": name, "model": model, "tasks": tasks}
            title, results = MODELS[model].title, (jobs[-1].arrays,)
            trials.append(Trial(**where, title=title, topics=topics, results=results))
        lost = {"model": "lda", "title": "LDA", "results": (Path("lost.npz"),)}
        summaries = {protocol: job.summary for protocol, job in splits.items()}
        manifest = Manifest(
            config={"preset": "quick", "seed": 0},
            margins=MARGINS,
            datasets=[Dataset(name=name, title=name, summary=data.summary, splits=summaries)],
            trials=[*trials, trials[2].model_copy(update=lost)],
            left_out=(),
            jobs=[job.summary for job in jobs],
            command="snakemake --cores all",
            failures={Path("lost.npz"): "it ran out of memory"},
        )
        return Written(folder, manifest, **write_report(manifest))


@pytest.fixture(params=["papers", "generated"])
def written(request):
    return request.getfixturevalue(request.param)
