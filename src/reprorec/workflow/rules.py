"""What the rule files ask about a job. Each answer comes from the job's description."""

import gc
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from reprorec.home import HOME, PACKAGE
from reprorec.steps.job import WORK, Job

TINY_MINUTES = 4
"""A job with no more than this time limit is grouped with others on a cluster."""


class Jobs:
    """The Snakefile's one object. `workflow` and `checkpoints` are Snakemake's."""

    environment = str(HOME / "envs" / "environment.yaml")

    def __init__(self, config: Mapping[str, Any], workflow: Any, checkpoints: Any) -> None:
        self.session = None
        gc.set_threshold(100_000)  # Imports and the plan make many objects and no garbage.
        if workflow.is_main_process:
            from reprorec.workflow.session import Session  # A cluster job is spared its imports.

            self.session = Session(config, workflow.config_settings.configfiles, checkpoints)
        methods = workflow.deployment_settings.deployment_method
        python = shlex.quote(sys.executable)
        if any(method.name == "CONDA" for method in methods):
            python = f"PYTHONPATH={_lone_package()} python"
        self.step = f"PYTHONHASHSEED=0 {python} -Pm reprorec.steps"  # A model may iterate a set.

    def target(self, name: str) -> Callable[[Any], str]:
        """The input of a target rule: the summary of the final job `name`."""
        return lambda _: str(self._job("report", name).summary)

    def notice_interrupts(self) -> None:
        if self.session:
            self.session.notice_interrupts()

    def report_what_finished(self) -> None:
        if self.session:
            self.session.report_what_finished()

    def _job(self, stage: str, name: str) -> Job:
        if self.session and stage == "report":
            return self.session.final(name)
        return Job.read(WORK / "jobs" / stage / f"{name}.json")

    def __call__(self, stage: str, name: str = "{job}") -> "Stage":
        return Stage(lambda wildcards: self._job(stage, name.format_map(dict(wildcards.items()))))


class Stage:
    """The values of one rule, as functions of its wildcards."""

    def __init__(self, find: Callable[[Any], Job]) -> None:
        self.description = lambda wildcards: str(find(wildcards).description)
        self.inputs = lambda wildcards: find(wildcards).inputs
        self.threads = lambda wildcards: find(wildcards).threads
        self.mem_mb = lambda wildcards, attempt: find(wildcards).mem_mb * 2 ** (attempt - 1)
        self.runtime = lambda wildcards, attempt: find(wildcards).minutes * 2 ** (attempt - 1)
        self.group = lambda wildcards: _group(find(wildcards))


def _group(job: Job) -> str | None:
    """Only a built-in model's time is known well enough to call it short."""
    built_in = job.step == "fit" and ".py:" not in job.arguments["paths"]["model"]
    return "tiny" if built_in and job.minutes <= TINY_MINUTES else None


def _lone_package() -> Path:
    """A folder with this package alone, so that conda's libraries are not shadowed by pip's."""
    link = WORK / "path" / PACKAGE.name
    if link.resolve() != PACKAGE:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)
    return link.parent
