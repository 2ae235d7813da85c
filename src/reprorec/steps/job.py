"""A job: its description on disk, and where its files go."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from reprorec.storage import read_json

WORK = Path("work")
SHARED = WORK / "shared"
"""Holds the fits that several jobs need, until a run ends well."""


@dataclass(frozen=True)
class Job:
    stage: str
    """The rule that runs it, and the folder of its outputs."""
    name: str
    """Ends in a digest of `step`, `arguments`, and the code and data that they stand for."""
    label: str
    step: str
    """The module of `reprorec.steps` whose `run(job)` does the work."""
    arguments: dict[str, Any]
    inputs: list[str]
    files: dict[str, str] = field(default_factory=dict)
    """The checksum of each file of code or data that the name stands for."""
    threads: int = 1
    mem_mb: int = 1000
    minutes: int = 10

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**read_json(path))

    @property
    def description(self) -> Path:
        return WORK / "jobs" / self.stage / f"{self.name}.json"

    @property
    def arrays(self) -> Path:
        return WORK / self.stage / f"{self.name}.npz"

    @property
    def summary(self) -> Path:
        """Written last: what the step returned, and the time and memory that it took."""
        return self.arrays.with_suffix(".json")

    @property
    def log(self) -> Path:
        return WORK / "logs" / self.stage / f"{self.name}.log"

    @property
    def scratch(self) -> Path:
        """Holds checkpoints until the job is done."""
        return WORK / "scratch" / self.stage / self.name
