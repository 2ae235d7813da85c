"""Checksums of data files, so that data is tracked by content."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from reprorec.steps.job import WORK
from reprorec.storage import read_json, write_json

MEMO = WORK / "checksums.json"
MEMO_BYTES = 100_000_000
"""Less data than this is simply hashed again on every run."""


def checksums(files: Sequence[Path]) -> list[str]:
    """Each file's SHA-256."""
    stats = [file.stat() for file in files]
    if sum(stat.st_size for stat in stats) < MEMO_BYTES:
        return [_sha256(file) for file in files]
    # Unlike the modification time, the change time is not kept by `cp -p` or an unzip.
    stamps = [[stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino] for stat in stats]
    memo = read_json(MEMO) if MEMO.exists() else {}
    stale = {
        str(file): [stamp, _sha256(file)]
        for file, stamp in zip(files, stamps, strict=True)
        if memo.get(str(file), [None])[0] != stamp
    }
    if stale:
        write_json(MEMO, memo := memo | stale)
    return [memo[str(file)][1] for file in files]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
