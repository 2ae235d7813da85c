"""From the config to the trials of one data set: which model runs, how, and on which repeats."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from reprorec.models.base import Model, Size
from reprorec.models.registry import MODELS
from reprorec.report.manifest import Ablation, Experiment, Task, Trial
from reprorec.workflow.config import build_model, target_of
from reprorec.workflow.schema import TASKS, Config


def protocol_of(task: str) -> str:
    return "given_n" if task == "given_n" else "holdout"


@dataclass(frozen=True)
class Planned:
    trial: Trial
    base: str
    """The name that the model's class goes by."""
    model: Model | None
    """None for a file of predictions."""
    repeats: int

    @property
    def protocol(self) -> str:
        return protocol_of(self.trial.tasks[0])


@dataclass
class DatasetDesign:
    config: Config
    dataset: str
    sizes: dict[str, Size]
    """The size of the training data, for each protocol that runs."""
    repeats: dict[str, int]
    left_out: dict[str, None] = field(default_factory=dict)

    def trials(self) -> list[Planned]:
        """A fit that serves several tasks is one trial."""
        merged: dict[tuple[Any, ...], Planned] = {}
        sections = (self._papers(), self._sweep(), self._beyond(), self._ablations())
        for planned in (planned for section in sections for planned in section):
            trial = planned.trial
            key = (trial.experiment, planned.protocol, trial.model, trial.topics)
            if key in merged:
                tasks = tuple(dict.fromkeys(merged[key].trial.tasks + trial.tasks))
                trial = trial.model_copy(update={"tasks": tasks})
            merged[key] = Planned(trial, planned.base, planned.model, planned.repeats)
        return list(merged.values())

    def searches(self) -> Iterator[tuple[Task, str, Model]]:
        """What `snakemake tune` searches, each from the settings that it would have untuned."""
        for task, name in self._beyond_names():
            if self._is_wanted(name) and self._can_run(task):
                model = build_model(self.config, name, self._papers_topics(task).get(name))
                if model.search and not model.refusal(self.sizes[protocol_of(task)]):
                    yield task, name, model

    def _papers_topics(self, task: Task) -> dict[str, int | None]:
        design = self.config.design
        if self.dataset in design.ranking_only:
            return design.ranking_only[self.dataset] if task == "ranking" else {}
        return dict.fromkeys(design.given_n) if task == "given_n" else getattr(design, task)

    def _papers(self) -> Iterator[Planned]:
        own = [
            name
            for name, model in self.config.own_models.items()
            if model.target or self.dataset in model.predictions
        ]
        for task in TASKS:
            experiment: Experiment = "given-n" if task == "given_n" else "holdout"
            for name, topics in (self._papers_topics(task) | dict.fromkeys(own)).items():
                yield from self._trial(experiment, task, name, topics)

    def _sweep(self) -> Iterator[Planned]:
        design = self.config.design
        own = [
            name
            for name, model in self.config.own_models.items()
            if model.target and hasattr(build_model(self.config, name), "topics")
        ]
        for task, sweep, extra in (
            ("rating", design.sweep, own),
            ("ranking", design.sweep, own),
            ("timing", design.timing, []),
        ):
            for name in (*sweep.models, *extra) if self._has_extras else ():
                for topics in sweep.topics:
                    yield from self._trial("topics-sweep", task, name, None, {"topics": topics})

    def _beyond_names(self) -> list[tuple[Task, str]]:
        config = self.config
        names = [(task, name) for task, models in config.design.beyond.items() for name in models]
        own = [(model.tune_for, name) for name, model in config.own_models.items() if model.target]
        return names + own if self._has_extras else []

    def _tuned(self, task: Task, name: str) -> dict[str, Any]:
        return self.config.tuned.get(self.dataset, {}).get(task, {}).get(name, {})

    def _beyond(self) -> Iterator[Planned]:
        for task, name in self._beyond_names():
            topics, tuned = self._papers_topics(task), self._tuned(task, name)
            ran = [target_of(self.config, other) for other in (*topics, *self.config.own_models)]
            if tuned or target_of(self.config, name) not in ran:
                yield from self._trial("beyond", task, name, topics.get(name), tuned, bool(tuned))

    def _ablations(self) -> Iterator[Planned]:
        for name, ablation in self.config.design.ablations.items():
            if ablation and self._has_extras:
                task, base = ablation.task, ablation.model
                tuned = self._tuned(task, base) if ablation.kind == "part" else {}
                topics, change = self._papers_topics(task).get(base), tuned | ablation.settings
                yield from self._trial(
                    "ablation", task, name, topics, change, bool(tuned), ablation
                )

    @property
    def _has_extras(self) -> bool:
        return self.dataset not in self.config.design.ranking_only

    def _is_wanted(self, name: str) -> bool:
        return not self.config.models or name in self.config.models

    def _can_run(self, task: str) -> bool:
        size = self.sizes.get(protocol_of(task))
        if size and task == "rating" and size.levels == 1:
            self.left_out["RMSE is left out: with one level there is no rating to predict."] = None
            return False
        return size is not None

    def _trial(
        self,
        experiment: Experiment,
        task: Any,
        name: str,
        topics: int | None,
        change: dict[str, Any] | None = None,
        tuned: bool = False,
        ablation: Ablation | None = None,
    ) -> Iterator[Planned]:
        """The trial, unless the run is narrowed to others or the data cannot support it."""
        config, base = self.config, ablation.model if ablation else name
        wanted = self._is_wanted(name) and experiment in (config.experiments or [experiment])
        if not (wanted and self._can_run(task)):
            return
        own, model = config.own_models.get(base), None
        if not (own and own.predictions):
            model = build_model(config, base, topics, change or {})
            if reason := model.refusal(self.sizes[protocol_of(task)]):
                self.left_out[f"{name} is left out: {reason.rstrip('.')}."] = None
                return
        repeats = self.repeats[protocol_of(task)]
        if experiment in ("topics-sweep", "ablation"):
            repeats = min(repeats, config.side_repeats)
        trial = Trial(
            experiment=experiment,
            dataset=self.dataset,
            model=name,
            title=MODELS[name].title if name in MODELS else name,
            own=own is not None,
            tasks=(task,),
            topics=getattr(model, "topics", None),
            settings=model.model_dump(mode="json") if model else {},
            tuned=tuned,
            ablation=ablation,
        )
        yield Planned(trial, base, model, repeats)
