"""Checksums of a Python file and of all the files that it imports, directly or not."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from reprorec.home import PACKAGE

Locator = Callable[[str, Path], Iterable[Path]]
"""From a dotted name, and the file that imports it, to the files that it stands for."""

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from +([\w.]+) +import +(\([^)]*\)|[^;\n]+)|import +([^;\n]+))",
    re.MULTILINE,
)


@cache
def public_names() -> dict[str, str]:
    """The module of each name that the package exports."""
    stub = (PACKAGE / "__init__.pyi").read_text("utf-8")
    return {members.split()[0]: module for module, members, _ in _IMPORT.findall(stub)}


def _imported_names(source: Path) -> list[str]:
    """What may be a module: `from a import b` gives both `a` and `a.b`."""
    text = source.read_text("utf-8-sig", "replace").replace("\\\n", " ")
    modules: list[str] = []
    for parent, members, plain in _IMPORT.findall(re.sub("#.*", "", text)):
        names = re.findall(r"[\w.*]+", members or plain)
        prefix = parent if parent.endswith(".") else f"{parent}."
        modules += [parent, *(prefix + name for name in names)] if parent else names
        if "reprorec" in (parent, *names):
            everything = not parent or "*" in names
            modules += [m for name, m in public_names().items() if name in names or everything]
    return modules


def here_or_beside(module: str, importer: Path) -> list[Path]:
    """A module of this package, or one in the importer's folder."""
    root = PACKAGE.parent if module.startswith("reprorec.") else importer.parent
    path = root / f"{module.replace('.', '/').strip('/')}.py"
    return [path] if path.is_file() else []


@cache
def _imported_files(source: Path, locate: Locator) -> set[Path]:
    names = _imported_names(source) if source.suffix == ".py" else []
    return {path for name in names for path in locate(name, source)}


@cache
def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def code_of(source: Path, locate: Locator = here_or_beside) -> dict[str, str]:
    """The checksums of the file and of all that it imports, in an order that no move changes."""
    files, queue = {source}, [source]
    while queue:
        new = _imported_files(queue.pop(), locate) - files
        files |= new
        queue += new
    return {str(path): _checksum(path) for path in sorted(files, key=_checksum)}


def digest(source: Path) -> str:
    return hashlib.sha256("".join(code_of(source).values()).encode()).hexdigest()[:16]
