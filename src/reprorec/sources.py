"""A digest of a Python file and of all that it imports from this package or from beside itself."""

import hashlib
import re
from functools import cache
from pathlib import Path

from reprorec.home import PACKAGE

_IMPORT = re.compile(
    r"^[ \t]*(?:from +([\w.]+) +import +(\([^)]*\)|.+)|import +(.+))", re.MULTILINE
)


@cache
def public_names() -> dict[str, str]:
    """The module of each name that the package exports."""
    stub = (PACKAGE / "__init__.pyi").read_text("utf-8")
    return {members.split()[0]: module for module, members, _ in _IMPORT.findall(stub)}


@cache
def _imported_files(source: Path) -> set[Path]:
    modules: list[str] = []
    for parent, members, plain in _IMPORT.findall(source.read_text("utf-8", "replace")):
        names = re.findall(r"[\w.]+", members or plain)
        modules += [parent, *(f"{parent}.{name}" for name in names)] if parent else names
        if "reprorec" in (parent, *names):
            modules += [m for name, m in public_names().items() if name in names or not parent]
    found = set()
    for module in modules:
        root = PACKAGE.parent if module.startswith("reprorec.") else source.parent
        found.add(root / f"{module.replace('.', '/').strip('/')}.py")
    return {path for path in found if path.is_file()}


@cache
def digest(source: Path) -> str:
    """Changes when the file, or any file that it imports directly or not, changes."""
    files, queue = {source}, [source]
    while queue:
        new = _imported_files(queue.pop()) - files
        files |= new
        queue += new
    hashes = sorted(hashlib.sha256(path.read_bytes()).digest() for path in files)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]
