"""The jobs that follow once the data is read and split: fits, searches, exports and the report."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reprorec.errors import ReprorecError
from reprorec.home import HOME, PACKAGE
from reprorec.models.lookup import source_of
from reprorec.report.catalogue import slug
from reprorec.report.manifest import Manifest, Trial
from reprorec.sources import code_of
from reprorec.steps.checksums import checksums
from reprorec.steps.job import SHARED, Job
from reprorec.storage import read_json
from reprorec.workflow.config import target_of
from reprorec.workflow.datasets import Prepared
from reprorec.workflow.dependencies import named_files, own_code_of
from reprorec.workflow.design import DatasetDesign, Planned, protocol_of
from reprorec.workflow.jobs import fit_megabytes, fit_seconds, key_of, make_job
from reprorec.workflow.schema import Config

LARGE = 2_000_000
"""With more training ratings than this, each fit is a job of its own and takes several threads."""
_CHOSEN = "the chosen `experiments`, on these `datasets` and their protocols"


@dataclass
class Plan:
    config: Config
    datasets: list[Prepared]
    designs: dict[str, DatasetDesign] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    fits: dict[Path, Job] = field(default_factory=dict)
    """Each fit job, by its result file."""
    left_out: list[str] = field(default_factory=list)
    _askers: Counter[str | None] = field(default_factory=Counter)
    """How many trials need each fit, by its `_shared_file`."""
    _races: dict[str | None, list[tuple[str, str, Any]]] = field(default_factory=dict)
    """Likewise: the file, class and settings of each fit that it is timed against, and its own."""

    def __post_init__(self) -> None:
        for data in self.present:
            name = data.about.name
            splits = {protocol: read_json(job.summary) for protocol, job in data.splits.items()}
            repeats = {protocol: s["repeats"] for protocol, s in splits.items() if s["repeats"]}
            sizes = {protocol: data.training_size(protocol) for protocol in repeats}
            design = self.designs[name] = DatasetDesign(self.config, name, sizes, repeats)
            batches = defaultdict(list)
            for planned in design.trials():
                trial = planned.trial
                topics = None if trial.experiment == "topics-sweep" else trial.topics
                batches[trial.experiment, planned.protocol, trial.model, topics].append(planned)
                self._askers.update(
                    self._shared_file(data, planned, n) for n in range(planned.repeats)
                )
            self._add_races(data, [planned for batch in batches.values() for planned in batch])
            for batch in batches.values():
                self._add_batch(data, batch)
            reasons = [reason for split in splits.values() for reason in split["left_out"]]
            if name in self.config.own_data:
                off = [protocol for protocol in ("given_n", "holdout") if protocol not in splits]
                reasons += [
                    f"`{protocol}` is left out: the config has it empty." for protocol in off
                ]
            self.left_out += [f"{name}: {reason}" for reason in (*reasons, *design.left_out)]

    @property
    def present(self) -> list[Prepared]:
        return [data for data in self.datasets if data.read]

    def _add_races(self, data: Prepared, trials: list[Planned]) -> None:
        """A race keeps no checkpoints, so large fits are timed apart."""
        sizes, races = self.designs[data.about.name].sizes, defaultdict(list)
        for planned in trials:
            trial = planned.trial
            if "timing" in trial.tasks and sizes["holdout"].ratings <= LARGE:
                for repeat in range(planned.repeats):
                    file = str(self._shared_file(data, planned, repeat))
                    entry = file, target_of(self.config, planned.base), trial.settings
                    races[trial.topics, repeat].append(entry)
        self._races |= {file: race for race in races.values() if race[1:] for file, *_ in race}

    def _add_batch(self, data: Prepared, batch: list[Planned]) -> None:
        """Small fits of one model share a job, since starting one costs about a second."""
        first = batch[0]
        fits = [(planned, repeat) for planned in batch for repeat in range(planned.repeats)]
        size = self.designs[data.about.name].sizes[first.protocol]
        alone = size.ratings > LARGE and first.model is not None
        results = defaultdict(list)
        for chunk in [[fit] for fit in fits] if alone else [fits]:
            job = self._fit_job(data, chunk) if first.model else self._judge_job(data, first)
            self.fits[job.arrays] = job
            for topics in {planned.trial.topics for planned, _ in chunk}:
                results[topics].append(job.arrays)
        for trial in (planned.trial for planned in batch):
            self.trials.append(trial.model_copy(update={"results": tuple(results[trial.topics])}))

    def _job(
        self, step: str, data: Prepared, protocol: str, label: list[str], **details: Any
    ) -> Job:
        assert data.read
        name = data.about.name
        large = self.designs[name].sizes[protocol].ratings > LARGE
        details["arguments"] |= {"dataset": name, "seed": self.config.seed}
        return make_job(
            "tune" if step == "tune" else protocol,
            step,
            [name, *label],
            inputs=[data.read.arrays, data.splits[protocol].arrays],
            threads=self.config.threads if large else 1,
            **details,
        )

    def _model_files(self, name: str, settings: Any) -> dict[str, str]:
        source = source_of(target_of(self.config, name))
        if name in self.config.own_models:
            return own_code_of(source) | checksums(named_files(settings))
        return code_of(source)

    def _model_class(self, name: str, **paths: Any) -> dict[str, Any]:
        """The arguments from which a job finds the class."""
        target = target_of(self.config, name)
        return {"class": target.rpartition(":")[2], "paths": {"model": target} | paths}

    def _shared_file(self, data: Prepared, planned: Planned, repeat: int) -> str | None:
        """Where jobs can share this fit. Only a built-in model is sure to be one that saves."""
        model = planned.model
        if not (data.read and model) or planned.trial.own or planned.protocol != "holdout":
            return None
        settings = {
            key: v for key, v in planned.trial.settings.items() if key not in model.readings
        }
        fit = {"settings": settings, "repeat": repeat, "seed": self.config.seed}
        fit["class"] = type(model).__name__
        split = data.splits["holdout"].arrays  # Its name stands for the data set and its ratings.
        key = key_of("fit", fit, [split], self._model_files(planned.base, settings))
        return str(SHARED / f"{key}.npz")

    def _fit_job(self, data: Prepared, chunk: list[tuple[Planned, int]]) -> Job:
        first, trial = chunk[0][0], chunk[0][0].trial
        size = self.designs[data.about.name].sizes[first.protocol]
        fits = [
            {
                "settings": planned.trial.settings,
                "topics": planned.trial.topics,
                "repeat": repeat,
                "ranks": "ranking" in planned.trial.tasks,
            }
            for planned, repeat in chunk
        ]
        models = [planned.model for planned, _ in chunk if planned.model]
        files = [self._shared_file(data, *fit) for fit in chunk]
        races = {file: self._races[file] for file in files if file in self._races}
        shared = [file if self._askers[file] > 1 or file in races else None for file in files]
        at_once = max(map(len, races.values()), default=1)
        return self._job(
            "fit",
            data,
            first.protocol,
            [trial.experiment, trial.model],
            arguments={"fits": fits} | self._model_class(first.base, shared=shared, races=races),
            files=self._model_files(first.base, trial.settings),
            megabytes=at_once * max(fit_megabytes(m, size, data.size(), len(fits)) for m in models),
            seconds=at_once * sum(fit_seconds(model, size) for model in models),
        )

    def _judge_job(self, data: Prepared, planned: Planned) -> Job:
        path = self.config.own_models[planned.base].predictions[data.about.name]
        size, file_mb = data.size(), path.stat().st_size / 1e6
        return self._job(
            "judge",
            data,
            planned.protocol,
            [planned.trial.experiment, planned.base],
            arguments={"paths": {"predictions": str(path)}},
            files=checksums([path]),
            megabytes=fit_megabytes(None, size, size, planned.repeats) + 25 * file_mb,
            seconds=file_mb + planned.repeats * size.users * size.items * 1e-8,
        )

    def searches(self) -> Iterator[Job]:
        trials = self.config.tuning_trials
        for data in self.present:
            design = self.designs[data.about.name]
            for task, name, model in design.searches():
                size, settings = design.sizes[protocol_of(task)], model.model_dump(mode="json")
                ends = {key: getattr(space, "high", None) for key, space in model.search.items()}
                largest = model.model_copy(update={key: end for key, end in ends.items() if end})
                asked = {"task": task, "model": name, "trials": trials, "settings": settings}
                yield self._job(
                    "tune",
                    data,
                    protocol_of(task),
                    [task.replace("_", "-"), name],
                    arguments=asked | self._model_class(name),
                    files=self._model_files(name, settings),
                    megabytes=fit_megabytes(largest, size, data.size(), 1) + 40e-6 * size.ratings,
                    seconds=trials * fit_seconds(largest, size),
                )

    def report(
        self, command: str, exhibit: str = "", wants: Callable[[Trial], bool] = lambda _: True
    ) -> Job:
        trials = [trial for trial in self.trials if wants(trial)]
        results = list(dict.fromkeys(path for trial in trials for path in trial.results))
        if self.present and not (trials or exhibit or self.left_out):
            raise ReprorecError(f"nothing to run: none of these `models` is in {_CHOSEN}")
        ran = {trial.model for trial in self.trials}
        idle = [
            f"{name} did not run: it is not in {_CHOSEN}."
            for name in self.config.models or self.config.own_models
            if name not in ran and not any(f" {name} is left out" in n for n in self.left_out)
        ]
        early = [job for data in self.present for job in (data.read, *data.splits.values()) if job]
        jobs = [job.summary for job in (*early, *(self.fits[path] for path in results))]
        manifest = Manifest(
            config=self.config.model_dump(mode="json", by_alias=True, exclude={"presets"}),
            margins=self.config.claims,
            datasets=tuple(data.about for data in self.datasets),
            trials=tuple(trials),
            left_out=(*self.left_out, *idle),
            jobs=tuple(jobs),
            command=command,
            versions={"snakemake": version("snakemake")},
        )
        # Beyond its code, the report reads templates, styles and the tracked values.
        folders = (PACKAGE / "report", HOME / "reports/published", HOME / "reports/reference")
        files = sorted(path for folder in folders for path in folder.rglob("*.*"))
        arguments = {
            "manifest": manifest.model_dump(mode="json"),
            "style": list(checksums(path for path in files if path.suffix != ".pyc").values()),
        }
        users = sum(self.designs[t.dataset].sizes[protocol_of(t.tasks[0])].users for t in trials)
        return self._final(
            exhibit.replace("/", "-") or "report",
            "report",
            arguments | ({"exhibit": exhibit} if exhibit else {}),
            [*results, *jobs],
            megabytes=700 + users * 6e-4,
        )

    def tuned(self, searches: list[Job]) -> Job:
        if not searches:
            raise ReprorecError("nothing to tune: none of these `models` has a search on this data")
        return self._final("tuned", "tuned", {}, [job.summary for job in searches])

    def export(self, part: str) -> Job:
        """`part` is `splits` or `results`."""
        datasets, inputs = {}, list[Path]()
        for data in self.present:
            assert data.read
            repeats, chosen = self.designs[data.about.name].repeats, dict[str, Any]()
            if part == "splits":
                chosen = {str(data.splits[protocol].arrays): n for protocol, n in repeats.items()}
                inputs += map(Path, chosen)
            for trial in self.trials if part == "results" else ():
                if trial.dataset == data.about.name:
                    paths = chosen.setdefault(f"{trial.experiment}/{slug(trial.model)}", [])
                    paths += [str(path) for path in trial.results if str(path) not in paths]
                    inputs += trial.results
            datasets[slug(data.about.name)] = {"ratings": str(data.read.arrays), part: chosen}
        largest = max((data.size() for data in self.present), key=lambda s: s.ratings, default=None)
        megabytes = largest.ratings * 3e-4 + largest.users * 2e-2 if largest else 0
        return self._final(f"export-{part}", "export", {"datasets": datasets}, inputs, megabytes)

    def _final(
        self,
        name: str,
        step: str,
        arguments: dict[str, Any],
        inputs: list[Path],
        megabytes: float = 0,
    ) -> Job:
        """A job that writes to fixed paths. It reruns when its description changes."""
        unique = list(dict.fromkeys(inputs))
        job = make_job("report", step, [name], arguments, unique, {}, 2, megabytes, 120)
        return replace(job, name=name, arguments=arguments | {"key": job.name})
