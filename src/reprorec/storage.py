"""Files that appear whole or not at all, and the one container for arrays. No pickle."""

import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from reprorec.errors import ReprorecError

FORMAT = 1
"""The version of every stored container. Raise it only together with a migration."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid4().hex}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, sort_keys=True, indent=1))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_arrays(path: Path, kind: str, header: Any, arrays: Mapping[str, np.ndarray]) -> None:
    """Store a JSON `header` and `arrays` as an `.npz` file of the given `kind`."""
    text = json.dumps({"kind": kind, "format": FORMAT, "header": header})
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, _json=np.frombuffer(text.encode(), np.uint8), **arrays)


def read_arrays(path: Path, kind: str, prefix: str = "") -> tuple[Any, dict[str, np.ndarray]]:
    """The header of a file from `write_arrays`, and its arrays whose names have the `prefix`."""
    try:
        with zipfile.ZipFile(path) as archive:

            def read(member: str) -> np.ndarray:
                with archive.open(member) as file:
                    array = np.lib.format.read_array(file, allow_pickle=False)
                    file.read()  # The checksum is checked at the member's end.
                    return array

            stored = json.loads(read("_json.npy").tobytes())
            found, version, header = stored["kind"], int(stored["format"]), stored["header"]
            arrays = {
                member.removeprefix(prefix).removesuffix(".npy"): read(member)
                for member in archive.namelist()
                if member.startswith(prefix) and member != "_json.npy"
            }
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ReprorecError(f"{path}: {error.strerror}") from None
    except MemoryError:
        raise
    except Exception as error:  # A flipped bit can surface as nearly any exception.
        raise ReprorecError(f"{path} is damaged, or is not a reprorec {kind} file") from error
    if found != kind:
        raise ReprorecError(f"{path} is a reprorec {found} file, not a {kind} file")
    if version > FORMAT:
        raise ReprorecError(
            f"{path} has format {version}, and this reprorec reads up to {FORMAT}: upgrade reprorec"
        )
    return header, arrays
