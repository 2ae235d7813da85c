"""The jobs that fetch, read and split the data sets."""

import hashlib
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reprorec.data.catalogue import SOURCES, is_archive, locate
from reprorec.models.base import Size
from reprorec.report.manifest import Dataset
from reprorec.steps.checksums import checksums
from reprorec.steps.job import Job
from reprorec.storage import read_json
from reprorec.workflow.jobs import make_job
from reprorec.workflow.schema import Config

LISTED_FILES = 10
"""The report gives one checksum for more files than this."""


@dataclass(frozen=True)
class Prepared:
    """A data set, with its jobs unless it is missing."""

    about: Dataset
    read: Job | None = None
    splits: dict[str, Job] = field(default_factory=dict)

    def size(self) -> Size:
        assert self.read
        summary = read_json(self.read.summary)
        return Size(summary["users"], summary["items"], summary["ratings"], len(summary["levels"]))

    def training_size(self, protocol: str) -> Size:
        whole, summary = self.size(), read_json(self.splits[protocol].summary)
        if protocol == "holdout":
            ratings = summary["first_repeat"]["train"]["ratings"]
            return Size(whole.users, whole.items, ratings, whole.levels)
        drawn = summary["first_repeat"]["all"]
        return Size(drawn["users"], whole.items, drawn["ratings"], whole.levels)


def chosen_datasets(config: Config) -> list[str]:
    return list(dict.fromkeys(config.datasets or config.own_data or config.design.datasets))


def download_dir(config: Config) -> Path:
    folder = next(path for path in (config.data_dir, *config.data_dir.parents) if path.exists())
    writable = os.access(folder, os.W_OK) and folder.stat().st_mode & stat.S_IWUSR
    return config.data_dir if writable else Path("data").resolve()


def _files(config: Config, name: str) -> list[Path]:
    return locate(name, config.data_dir, download_dir(config))


def _may_fetch(config: Config, name: str) -> bool:
    return config.fetch == "all" or (config.fetch == "open" and not SOURCES[name].withdrawn)


def fetch_job(config: Config, names: Sequence[str]) -> Job | None:
    wanted = [n for n in names if n in SOURCES and _may_fetch(config, n) and not _files(config, n)]
    arguments = {"datasets": wanted, "into": str(download_dir(config))}
    return make_job("fetch", "fetch", ["download"], arguments) if wanted else None


def _missing(config: Config, name: str, reasons: dict[str, str]) -> Prepared:
    source = SOURCES[name]
    reason = reasons.get(source.folder) or (
        "it was withdrawn, so only --config fetch=all tries to download it"
        if source.withdrawn and config.fetch != "none"
        else "fetch=none downloads nothing"
    )
    where = download_dir(config) / source.folder
    missing = f"{reason[0].upper()}{reason[1:]}. Put {source.files} into {where}."
    return Prepared(Dataset(name=name, title=source.title, missing=missing))


def prepare(config: Config, name: str, reasons: dict[str, str]) -> Prepared:
    """`reasons` says why each download failed."""
    arguments: dict[str, Any] = {"dataset": name}
    if own := config.own_data.get(name):
        paths = {key: path for key in ("path", "test", "titles") if (path := getattr(own, key))}
        options = own.model_dump(mode="json", exclude={*paths, "given_n", "holdout"})
        arguments |= {"own": options, "paths": {key: str(path) for key, path in paths.items()}}
        arguments["suffixes"] = {key: path.suffixes for key, path in paths.items()}
        files, title = list(paths.values()), name
    elif name == "synthetic":
        arguments |= {"synthetic": config.synthetic.model_dump(), "seed": config.seed}
        files, title = [], "Synthetic"
    elif files := _files(config, name):
        arguments["paths"], title = list(map(str, files)), SOURCES[name].title
        if name == "netflix":
            arguments |= {"sample": config.netflix_sample.model_dump(), "seed": config.seed}
    else:
        return _missing(config, name, reasons)

    sums = checksums(files)
    ratings = _most_ratings(files) if files else config.synthetic.ratings
    read_mb = ratings * (250 if own or name != "netflix" else 40) / 1e6
    read = make_job("read", "read", [name], arguments, (), sums, 1, read_mb, ratings * 1e-6)
    splits = {}
    for protocol in ("given_n", "holdout"):
        if settings := getattr(own or config.protocols[name], protocol):
            values = settings.model_dump(mode="json")
            values["repeats"] = config.repeats or values["repeats"]
            asked = {"dataset": name, "protocol": protocol, "settings": values, "seed": config.seed}
            needs = {
                "megabytes": ratings * (60 + values["repeats"]) / 1e6,
                "seconds": ratings * 1e-6,
            }
            label = [name, protocol.replace("_", "-")]
            splits[protocol] = make_job("split", "split", label, asked, [read.arrays], **needs)

    listed = {str(file) if own else file.name: sums[str(file)] for file in files}
    if len(listed) > LISTED_FILES:
        joined = "".join(sums.values()).encode()
        listed = {f"{len(files):,} files": hashlib.sha256(joined).hexdigest()}
    summaries: Any = {protocol: job.summary for protocol, job in splits.items()}
    about = Dataset(
        name=name, title=title, own=bool(own), files=listed, summary=read.summary, splits=summaries
    )
    return Prepared(about, read, splits)


def _most_ratings(files: Sequence[Path]) -> float:
    """A generous guess, before the files are read: a line has 10 bytes, or 3 if compressed."""
    packed = (".gz", ".bz2", ".xz", ".zst", ".parquet")
    return sum(
        file.stat().st_size / (3 if is_archive(file.name) or file.suffix in packed else 10)
        for file in files
    )
