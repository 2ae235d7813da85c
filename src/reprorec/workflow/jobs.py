"""Jobs, each named after all that decides its result, so that a stale result is never asked for."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reprorec.home import PACKAGE
from reprorec.models.base import Model, Size
from reprorec.report.catalogue import slug
from reprorec.sources import code_of
from reprorec.steps.job import Job
from reprorec.steps.usage import LIBRARIES
from reprorec.storage import write_text

BASE_MB = 500
"""Python, the libraries, and numba while it compiles."""


@cache
def _versions() -> list[str]:
    return [version(library) for library in LIBRARIES]


@cache
def _step_code(step: str) -> dict[str, str]:
    return code_of(PACKAGE / "steps" / f"{step}.py")


def key_of(
    step: str, settings: dict[str, Any], inputs: Sequence[Path], files: Mapping[str, str]
) -> str:
    contents = " ".join([*files.values(), *_step_code(step).values(), *_versions()])
    decisive = [settings, list(map(str, inputs)), contents]
    return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:12]


def make_job(
    stage: str,
    step: str,
    label: Sequence[str],
    arguments: dict[str, Any],
    inputs: Sequence[Path] = (),
    files: Mapping[str, str] | None = None,
    threads: int = 1,
    megabytes: float = 0,
    seconds: float = 0,
) -> Job:
    """`arguments["paths"]` may move without a rerun: `files` has their checksums."""
    settings = {key: value for key, value in arguments.items() if key != "paths"}
    key = key_of(step, settings, inputs, files or {})
    return Job(
        stage=stage,
        name="-".join([*(slug(part)[:60] for part in label), key]),
        label=", ".join(label),
        step=step,
        arguments=arguments,
        inputs=list(map(str, inputs)),
        files={**(files or {}), **_step_code(step)},
        threads=threads,
        mem_mb=math.ceil(BASE_MB + megabytes),
        minutes=minutes(seconds),
    )


def minutes(seconds: float) -> int:
    """A time limit for work of about this length, on a slow node that has yet to compile."""
    return math.ceil(3 + seconds * 5 / 60)


def fit_megabytes(model: Model | None, training: Size, whole: Size, fits: int) -> float:
    """The model, the data with its two parts, and the users' measurements."""
    data = 70 * whole.ratings + 100 * whole.users + training.users * (900 + 300 * fits)
    return data / 1e6 + (model.memory_mb(training) if model else 0)


def fit_seconds(model: Model, training: Size) -> float:
    return model.seconds(training) + training.users * training.items * 5e-9


def describe(job: Job) -> None:
    """Write the job's description. An unchanged one keeps its time, and so reruns nothing."""
    text = json.dumps(vars(job), sort_keys=True)
    if not (job.description.exists() and job.description.read_text("utf-8") == text):
        write_text(job.description, text)
