"""Merging, converting and checking the config, all before any job starts."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from reprorec.data.catalogue import SOURCES
from reprorec.errors import ReprorecError, unknown
from reprorec.home import HOME
from reprorec.models.base import Model
from reprorec.models.lookup import find_class
from reprorec.models.registry import MODELS
from reprorec.report.manifest import Experiment
from reprorec.workflow.config_file import read_config_file
from reprorec.workflow.schema import Config

BUILT_IN_DATA = (*SOURCES, "synthetic")
_WORDS = {"null": None, "~": None, "true": True, "false": False}


def _converted(value: Any) -> Any:
    """Keys as text, and YAML's words as their values: nested `--config` values are all text."""
    if isinstance(value, Mapping):
        return {str(key): _converted(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_converted(part) for part in value]
    return _WORDS.get(value, value) if isinstance(value, str) else value


def _merged(base: Any, change: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    return base | {key: _merged(base.get(key), value) for key, value in change.items()}


def load_config(given: Mapping[str, Any]) -> Config:
    """config.yaml, then its preset, then what the user has `given`."""
    defaults = _converted(read_config_file(HOME / "config.yaml"))
    # A key with nothing below it, such as `own_data:` over comments, changes nothing.
    changes = {
        key: value
        for key, value in _converted(given).items()
        if value is not None or not isinstance(defaults.get(key), dict)
    }
    if isinstance(changes.get("data"), str):
        changes["data"] = {"path": changes["data"]}
    first = Config.parse(_merged(defaults, changes))
    _known("preset", "preset", [first.preset], first.presets)
    values = _merged(_merged(defaults, first.presets[first.preset]), changes)
    if first.data:
        name = first.data.path.name.split(".")[0] or "data"
        name = f"my-{name}" if name in BUILT_IN_DATA else name
        values["own_data"] = _merged(values["own_data"], {name: values.pop("data")})
    if "data_dir" not in changes:
        values["data_dir"] = Path(values["data_dir"]).expanduser().absolute()
    _resolve_paths(values)
    config = Config.parse(values)
    _check_names(config)
    _check_settings(config)
    return config


def _resolve_paths(values: dict[str, Any]) -> None:
    """A relative path starts at the working directory, or else where the command was typed."""
    launched_in = Path(os.environ.get("PWD", ""))  # Snakemake has left it for --directory.

    def resolved(path: Any, key: str | None) -> str:
        options = [folder / Path(path).expanduser() for folder in (Path.cwd(), launched_in)]
        found = next((option for option in options if option.exists()), options[0])
        if key and not found.is_file():
            raise ReprorecError(f"{key}: there is no file {found}")
        if key and found.resolve().is_relative_to(Path("reports").resolve()):
            raise ReprorecError(
                f"{key}: a run overwrites files in reports/; move {found} out of it"
            )
        return str(found.resolve())

    values["data_dir"] = resolved(values["data_dir"], None)
    for name, dataset in values["own_data"].items():
        for key in ("path", "test", "titles"):
            if dataset.get(key):
                dataset[key] = resolved(dataset[key], f"own_data.{name}.{key}")
    for name, model in values["own_models"].items():
        if model.get("class"):
            file, _, class_name = model["class"].rpartition(":")
            model["class"] = f"{resolved(file, f'own_models.{name}.class')}:{class_name}"
        for dataset, file in model.get("predictions", {}).items():
            model["predictions"][dataset] = resolved(file, f"own_models.{name}.predictions")


def _known(key: str, kind: str, names: Iterable[str] | None, valid: Iterable[str]) -> None:
    for name in names or ():
        if name not in valid:
            raise ReprorecError(f"{key}: {unknown(kind, name, valid)}")


def _check_names(config: Config) -> None:
    design = config.design
    for key, own, taken in (
        ("own_data", config.own_data, BUILT_IN_DATA),
        ("own_models", config.own_models, [*MODELS, *design.ablations]),
        ("design.ablations", design.ablations, MODELS),
    ):
        for name in own.keys() & set(taken):
            raise ReprorecError(f"{key}: the name {name!r} is built in; choose another")
    datasets = [*BUILT_IN_DATA, *config.own_data]
    classes = [*MODELS, *(name for name, model in config.own_models.items() if model.target)]
    _known("protocols", "built-in data set", config.protocols, BUILT_IN_DATA)
    _known("datasets", "data set", config.datasets, datasets)
    _known("tuned", "data set", config.tuned, datasets)
    _known("design", "data set", [*design.datasets, *design.ranking_only], datasets)
    for name, model in config.own_models.items():
        _known(f"own_models.{name}.predictions", "data set", model.predictions, datasets)
    _known("models", "model", config.models, [*MODELS, *config.own_models, *design.ablations])
    _known("experiments", "experiment", config.experiments, get_args(Experiment))
    _known("settings", "model", config.settings, classes)
    for tasks in config.tuned.values():
        _known("tuned", "model", [name for models in tasks.values() for name in models], classes)
    changed = [ablation.model for ablation in design.ablations.values() if ablation]
    lists = (design.given_n, design.rating, design.ranking, design.sweep.models)
    more = (design.timing.models, *design.beyond.values(), *design.ranking_only.values())
    for names in (*lists, *more):
        _known("design", "built-in model", names, MODELS)
    _known("design.ablations", "model", changed, classes)


def _check_settings(config: Config) -> None:
    for name in config.settings:
        build_model(config, name, where=f"settings.{name}")
    for name, own in config.own_models.items():
        if own.target:
            where = f"own_models.{name}.settings"
            model = build_model(config, name, where=where)
            model.parse(
                model.model_dump(mode="json"), where
            )  # As its jobs will, defaults included.
    for dataset, tasks in config.tuned.items():
        for task, models in tasks.items():
            for name, settings in models.items():
                build_model(config, name, None, settings, where=f"tuned.{dataset}.{task}.{name}")
    for name, ablation in config.design.ablations.items():
        if ablation:
            where = f"design.ablations.{name}.settings"
            build_model(config, ablation.model, None, ablation.settings, where=where)


def target_of(config: Config, name: str) -> str:
    return MODELS[name].target if name in MODELS else str(config.own_models[name].target)


def build_model(
    config: Config, name: str, topics: int | None = None, *changes: dict[str, Any], where: str = ""
) -> Model:
    """Settings in rising priority: those of its name, `topics`, the user's, and `changes`."""
    model_class = find_class(target_of(config, name))
    values = dict((MODELS.get(name) or config.own_models[name]).settings)
    for change in ({"topics": topics} if topics else {}, config.settings.get(name, {}), *changes):
        values |= change
    model = model_class.parse(values, where or name)
    if config.max_steps and name in MODELS:
        loops = model_class.model_fields.keys() & {"sweeps", "steps"}
        values |= {key: min(getattr(model, key), config.max_steps) for key in loops}
        model = model_class.parse(values, f"{where or name}, with max_steps {config.max_steps}")
    return model
