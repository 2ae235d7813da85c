"""The files inside archives, read by name and never unpacked to the paths that they name."""

import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from reprorec.data.catalogue import is_archive, is_named
from reprorec.data.text import reading

Member = tuple[str, str, IO[bytes]]
"""A file's own name, its name in messages, and its content, which is open until the next."""


def open_members(paths: Iterable[Path], *patterns: str) -> Iterator[Member]:
    """The files with matching names among `paths`, and inside those that are archives."""
    for path in paths:
        if is_archive(path.name) or is_named(path.name, *patterns):
            with reading(path), path.open("rb") as file:
                yield from _members(path.name, str(path), file, patterns, depth=2)


def _members(
    name: str, label: str, file: IO[bytes], patterns: tuple[str, ...], depth: int
) -> Iterator[Member]:
    if is_named(name, *patterns):
        yield name, label, file
    elif is_archive(name) and depth:
        entries = _zip_entries(file) if name.lower().endswith(".zip") else _tar_entries(file)
        for inner, content in entries:
            own_name = PurePosixPath(inner.replace("\\", "/")).name
            yield from _members(own_name, f"{label}: {inner}", content, patterns, depth - 1)


def _zip_entries(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            if not entry.is_dir():
                with archive.open(entry) as content:
                    yield entry.filename, content


def _tar_entries(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=file) as archive:
        for entry in archive:
            if entry.isfile() and (content := archive.extractfile(entry)):
                yield entry.name, content
        # A compressed stream's checksum is checked at its end.
        while archive.fileobj.read(1 << 20):
            pass
