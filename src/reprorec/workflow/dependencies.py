"""What a user's own model depends on: its code, the libraries that it imports, and its files."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reprorec.home import PACKAGE
from reprorec.models.lookup import use_neighbours_of
from reprorec.sources import code_of, here_or_beside
from reprorec.steps.usage import LIBRARIES

_VERSIONED = {*sys.stdlib_module_names, *LIBRARIES, "__main__"}


@cache
def own_code_of(source: Path) -> dict[str, str]:
    """Follows imports as Python would: into packages, editable installs and `sys.path`."""

    # A locator for each model, since two models can mean different files by one name.
    def locate(module: str, importer: Path) -> list[Path]:
        if module.partition(".")[0] == PACKAGE.name or importer.is_relative_to(PACKAGE):
            return here_or_beside(module, importer)
        return list(_files_of(module, importer))

    use_neighbours_of(source)
    return code_of(source, locate)


def named_files(setting: Any) -> list[Path]:
    """The files that a JSON value names, such as a table of side information."""
    if isinstance(setting, dict | list):
        parts = [*setting, *setting.values()] if isinstance(setting, dict) else setting
        return [file for part in parts for file in named_files(part)]
    # Path.is_file raises on text that is too long for a name.
    return [Path(setting)] if isinstance(setting, str) and os.path.isfile(setting) else []  # noqa: PTH113


def _files_of(module: str, importer: Path) -> Iterator[Path]:
    """The files that importing `module` runs. An installer's list stands for a whole library."""
    level = len(module) - len(module.lstrip("."))
    folders = [str(folder) for folder in importer.parents[level - 1 : level]] if level else None
    yield from filter(Path.is_file, (Path(folder, "__init__.py") for folder in folders or ()))
    for name in module[level:].split("."):
        if not name or (folders is None and name in _VERSIONED):
            return
        spec = find_spec(name) if folders is None else PathFinder.find_spec(name, folders)
        if spec is None:
            return
        if spec.origin and (file := Path(spec.origin)).is_file():
            if record := _installed_with(file):
                yield record
                return
            yield file
        folders = list(spec.submodule_search_locations or ())


@cache
def _installed_with(file: Path) -> Path | None:
    """The RECORD that lists `file`. It has the checksum of each file of that library."""
    for site in file.parents:
        line = f"\n{file.relative_to(site).as_posix()},".encode()
        for record in site.glob("*.dist-info/RECORD"):
            if line in b"\n" + record.read_bytes():
                return record
    return None
