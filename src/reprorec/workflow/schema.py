"""Every key of the config. The defaults are in config.yaml."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from reprorec.data.catalogue import NetflixSample
from reprorec.data.own import OwnData
from reprorec.data.synthetic import Synthetic
from reprorec.evaluation.protocols import GivenN, Holdout
from reprorec.report.manifest import Ablation, Margins, Task
from reprorec.settings import Settings


def _as_list(value: Any) -> Any:
    """`--config models=bucm,lda` arrives as one text."""
    if isinstance(value, str | int):
        return [name.strip() for name in str(value).split(",")]
    return value or None


Names = Annotated[tuple[str, ...] | None, BeforeValidator(_as_list)]
ModelSettings = dict[str, Any]
Topics = dict[str, PositiveInt | None]
TASKS: tuple[Task, ...] = get_args(Task)


class Protocols(Settings):
    """How a data set is split."""

    given_n: GivenN | None = None
    """The given-N protocol's settings; null leaves it out."""
    holdout: Holdout | None = None
    """The hold-out protocol's settings; null leaves it out."""


class OwnDataset(OwnData):
    """A data set of your own."""

    given_n: GivenN | None = GivenN()
    """The given-N protocol's settings; null leaves it out."""
    holdout: Holdout | None = Holdout()
    """The hold-out protocol's settings; null leaves it out. With `test`, the split is `files`."""

    @model_validator(mode="after")
    def _one_split(self) -> Self:
        if self.test and self.holdout and self.holdout.split != "files":
            if "split" in self.holdout.model_fields_set:
                raise ValueError("with a `test` file, holdout.split can only be `files`")
            object.__setattr__(self, "holdout", self.holdout.model_copy(update={"split": "files"}))
        if not self.test and self.holdout and self.holdout.split == "files":
            raise ValueError("holdout.split `files` needs a `test` file")
        return self


class OwnModel(Settings):
    """A model of your own: a class, or files of predictions."""

    target: str | None = Field(None, alias="class")
    """`file.py:Class`, a subclass of `reprorec.Model`."""
    settings: ModelSettings = {}
    """Values for the class's fields."""
    tune_for: Task = "rating"
    """What `snakemake tune` optimises, if the class has a `search`."""
    predictions: dict[str, Path] = {}
    """For each data set, a file of predictions or scores."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.target) == bool(self.predictions):
            raise ValueError("give either `class` or `predictions`")
        if self.target and not re.search(r"\.py:\w+$", self.target):
            raise ValueError(
                f"`class` is a file and a name, such as lab/model.py:MyModel, not {self.target!r}"
            )
        return self


class Sweep(Settings):
    """Models to fit at several K."""

    topics: tuple[PositiveInt, ...]
    """The values of K."""
    models: tuple[str, ...]
    """The models."""


class Design(Settings):
    """Which model runs in which experiment."""

    datasets: tuple[str, ...]
    """The data sets of a run that names none and has none of its own."""
    given_n: tuple[str, ...]
    """The models of the given-N protocol."""
    rating: Topics
    """The models of the RMSE table, each with its K."""
    ranking: Topics
    """The models of the precision and recall figures, each with its K."""
    ranking_only: dict[str, Topics]
    """Data sets that run nothing but a ranking list of their own."""
    sweep: Sweep
    """The sweep over K."""
    timing: Sweep
    """The fits whose times are compared."""
    beyond: dict[Task, tuple[str, ...]]
    """The models that are tuned and compared on each task."""
    ablations: dict[str, Ablation | None]
    """Single changes, by the name under which they are reported; null removes one."""


class Config(Settings):
    """The top level."""

    seed: int
    """Every split and fit derives its seed from this one."""
    preset: str
    """`default`, `quick` or `full`: the entry of `presets` that is laid over the defaults."""
    data_dir: Path
    """Where the papers' data is looked for. If it is read-only, downloads go to `data`."""
    fetch: Literal["open", "all", "none"]
    """Download the open data sets; the withdrawn ones too; or nothing."""
    datasets: Names
    """Run only these data sets. If empty: your own, or else `design.datasets`."""
    models: Names
    """Run only these models."""
    experiments: Names
    """Run only these of `given-n`, `holdout`, `topics-sweep`, `beyond` and `ablation`."""
    settings: dict[str, ModelSettings]
    """Changes to a model's settings, by model. `topics` here replaces the papers' K."""
    data: OwnDataset | None = None
    """Short for one entry of `own_data`, named after its file. A path alone will do."""
    own_data: dict[str, OwnDataset]
    """Your data sets, by name."""
    own_models: dict[str, OwnModel]
    """Your models, by name."""
    repeats: PositiveInt | None = None
    """Replaces the number of repeats of every protocol."""
    side_repeats: PositiveInt = 1
    """Repeats of the sweep over K, the timed fits and the ablations."""
    max_steps: PositiveInt | None = None
    """Caps the `sweeps` or `steps` of every built-in model."""
    threads: PositiveInt = 8
    """The threads that a fit of over two million ratings asks for. Smaller ones take one."""
    protocols: dict[str, Protocols]
    """How each built-in data set is split."""
    synthetic: Synthetic = Synthetic()
    """The size of the data set `synthetic`."""
    netflix_sample: NetflixSample = NetflixSample()
    """The part of Netflix to use."""
    design: Design
    """The experiments."""
    claims: Margins
    """The margins of the verdicts."""
    presets: dict[str, dict[str, Any]]
    """Named sets of changes to these keys."""
    tuning_trials: PositiveInt
    """How many settings `snakemake tune` tries for each model."""
    tuned: dict[str, dict[Task, dict[str, ModelSettings]]]
    """The settings of the `beyond` experiment, as data set: task: model: settings."""
