"""Checksums of data files, so that data is tracked by content."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from reprorec.steps.job import WORK
from reprorec.storage import read_json, write_json

MEMO = WORK / "checksums.json"
MEMO_BYTES = 100_000_000
"""Less data than this is simply hashed again on every run."""


def checksums(paths: Iterable[Path | str]) -> dict[str, str]:
    """The SHA-256 of each of the files that exists."""
    stats = {str(path): Path(path).stat() for path in paths if Path(path).exists()}
    if sum(stat.st_size for stat in stats.values()) < MEMO_BYTES:
        return {file: _sha256(Path(file)) for file in stats}
    memo, stale = read_json(MEMO) if MEMO.exists() else {}, {}
    for file, stat in stats.items():
        # Unlike the modification time, the change time is not kept by `cp -p` or an unzip.
        stamp = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]
        if memo.get(file, [None])[0] != stamp:
            stale[file] = [stamp, _sha256(Path(file))]
    if stale:
        write_json(MEMO, memo := memo | stale)
    return {file: memo[file][1] for file in stats}


def changed(known: dict[str, str]) -> list[str]:
    """The files that no longer have these checksums."""
    now = checksums(known)
    return [file for file, checksum in known.items() if now.get(file) != checksum]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
