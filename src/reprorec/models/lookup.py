"""From `module:Class` or `file.py:Class` to the class."""

import sys
import traceback
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from itertools import takewhile
from pathlib import Path
from types import ModuleType

from reprorec.errors import ReprorecError, unknown
from reprorec.models.base import Model

_own_folders: set[Path] = set()


def source_of(target: str) -> Path:
    """The file that defines a target: the user's own, or a module of this folder."""
    where = target.rpartition(":")[0]
    return (
        Path(where).resolve() if where.endswith(".py") else Path(__file__).with_name(f"{where}.py")
    )


def _packages(path: Path) -> list[Path]:
    """The packages that a file lies in, innermost first."""
    return list(takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents))


def use_neighbours_of(path: Path) -> None:
    """Let a model import what lies beside it, or beside its package.

    Another model's neighbours may have the same names, so those are forgotten.
    """
    folders = [path.parent, path.parents[len(_packages(path))]]
    for earlier in _own_folders - set(folders):
        _own_folders.remove(earlier)
        sys.path.remove(str(earlier))
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            if file.startswith(str(earlier / name.partition(".")[0])):
                del sys.modules[name]
    for folder in reversed(folders):
        if str(folder) not in sys.path:
            _own_folders.add(folder)
            sys.path.append(str(folder))


@cache
def _run_file(path: Path) -> ModuleType:
    names = [package.name for package in reversed(_packages(path))]
    spec = spec_from_file_location(".".join([*names, f"own_model_{path.stem}"]), path)
    if not (path.is_file() and spec and spec.loader):
        raise ReprorecError(f"{path}: no such file")
    module = sys.modules[spec.name] = module_from_spec(spec)
    use_neighbours_of(path)
    try:
        # Compiled afresh: Python's bytecode cache misses an edit within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise ReprorecError(
            f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
        ) from None
    return module


def find_class(target: str) -> type[Model]:
    where, _, name = target.rpartition(":")
    own = where.endswith(".py")
    module = _run_file(source_of(target)) if own else import_module(f"reprorec.models.{where}")
    models = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Model) and value is not Model
    }
    if name not in models:
        raise ReprorecError(f"{where}: {unknown('subclass of reprorec.Model', name, models)}")
    return models[name]
