"""What the workflow tells the report about a run. Light, since every run imports it."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat

from reprorec.settings import Settings

Experiment = Literal["given-n", "holdout", "topics-sweep", "beyond", "ablation"]
Task = Literal["given_n", "rating", "ranking"]


class Margins(Settings):
    """The margins of the verdicts."""

    significance: Annotated[float, Field(gt=0, lt=1)]
    """The level of each test, after correcting for the comparisons of a claim."""
    equivalence: PositiveFloat
    """Two MAEs within this margin are equally good."""
    rmse_close: PositiveFloat
    """An RMSE that is at most this much worse than another is close to it."""
    time_ratio: PositiveFloat
    """A fit that takes at most this many times as long costs little more."""
    match_error: PositiveFloat
    """An MAE or RMSE within this of the published one matches it."""
    match_recall: PositiveFloat
    """A recall within this of the published one matches it. A precision's margin is in scale."""


class Ablation(Settings):
    """One change to one model, run on the first repeat."""

    kind: Literal["departure", "cause", "part"]
    """A printed reading that we do not follow; a test of why a published value differs from ours;
    or a part of one of our own models."""
    task: Task
    """Which of the model's runs it changes."""
    model: str
    """The model that it changes."""
    settings: dict[str, Any]
    """The settings that differ."""
    change: str
    """The change, in words."""


class Dataset(Settings):
    name: str
    title: str
    own: bool = False
    missing: str = ""
    """Why it could not be had, and how to supply it."""
    files: dict[str, str] = {}
    """The SHA-256 of each source file, by name."""
    summary: Path | None = None
    """The JSON that `steps.read` wrote."""
    splits: dict[Literal["given_n", "holdout"], Path] = {}
    """The JSON that `steps.split` wrote for each protocol."""


class Trial(Settings):
    """One model with one choice of settings on one data set, over its repeats."""

    experiment: Experiment
    dataset: str
    model: str
    title: str
    own: bool = False
    tasks: tuple[Task | Literal["timing"], ...]
    """Where it is shown. A fit of the sweep can serve `rating`, `ranking` and `timing`."""
    topics: int | None = None
    settings: dict[str, Any] = {}
    tuned: bool = False
    ablation: Ablation | None = None
    results: tuple[Path, ...] = ()
    """The files of `evaluation.results` that hold it. A missing one is a job that failed."""


class Manifest(Settings):
    config: dict[str, Any]
    """The resolved config."""
    margins: Margins
    datasets: tuple[Dataset, ...]
    trials: tuple[Trial, ...]
    left_out: tuple[str, ...]
    """A sentence for each model, task or setting that the data cannot support."""
    jobs: tuple[Path, ...]
    """Each job's JSON, with its `usage` and perhaps `notes`."""
    command: str
    """The command that makes this report again."""
    versions: dict[str, str] = {}
    """Of what runs outside the jobs, whose environment may lack it."""
    failures: dict[Path, str] = {}
    """The last words of each job that failed, by the result file that it did not write."""
