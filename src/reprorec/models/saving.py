"""Fitted objects as JSON and arrays. Class and field names are a part of the stored format."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.settings import Settings
from reprorec.storage import read_arrays, write_arrays

_BUILT_IN = "reprorec.models."


def write_object(path: Path, root: Any) -> None:
    arrays: dict[str, np.ndarray] = {}
    names: dict[int, str] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype != object:
            name = names.setdefault(id(value), str(len(names)))
            arrays[name] = value
            return {"array": name}
        if isinstance(value, Ratings):
            header, parts = value.pack()
            return {"ratings": header, "parts": {key: encode(a) for key, a in parts.items()}}
        label = f"{type(value).__module__}:{type(value).__qualname__}"
        if isinstance(value, Settings):
            return {"class": label, "settings": value.model_dump(mode="json")}
        if is_dataclass(value) and hasattr(value, "__post_init__"):  # It must not run twice.
            return {"class": label, "state": {key: encode(v) for key, v in vars(value).items()}}
        if is_dataclass(value):
            parts = {f.name: encode(getattr(value, f.name)) for f in fields(value) if f.init}
            return {"class": label, "parts": parts}
        if isinstance(value, tuple | list):
            return {type(value).__name__: [encode(part) for part in value]}
        if value is None or isinstance(value, bool | int | float | str | np.generic):
            return value.item() if isinstance(value, np.generic) else value
        what = (
            "an array of objects" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
        )
        raise ReprorecError(
            f"cannot save {what}: "
            "a fitted model must be a dataclass of arrays, numbers, text and such dataclasses"
        )

    write_arrays(path, "model", encode(root), arrays)


def read_object(path: Path, classes: Iterable[type]) -> Any:
    header, arrays = read_arrays(path, "model")
    own = {cls.__qualname__: cls for cls in classes}

    def find(label: str) -> Any:
        module, name = label.split(":")
        if not module.startswith(_BUILT_IN):
            if name not in own:
                raise ReprorecError(f"{path} holds a {name}: pass that class in load's `classes`")
            return own[name]
        try:
            found = getattr(import_module(module), name)
        except (ImportError, AttributeError):
            found = None
        if not (isinstance(found, type) and found.__module__ == module):
            raise ReprorecError(f"{path} holds a {name}, which this reprorec lacks: upgrade it")
        return found

    def decode(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if "array" in value:
            return arrays[value["array"]]
        if "tuple" in value:
            return tuple(map(decode, value["tuple"]))
        if "list" in value:
            return list(map(decode, value["list"]))
        if "settings" in value:
            return find(value["class"]).parse(value["settings"], str(path))
        if "state" in value:
            restored = object.__new__(find(value["class"]))
            vars(restored).update({name: decode(part) for name, part in value["state"].items()})
            return restored
        parts = {name: decode(part) for name, part in value["parts"].items()}
        if "ratings" in value:
            return Ratings.unpack(value["ratings"], parts)
        return find(value["class"])(**parts)

    return decode(header)
