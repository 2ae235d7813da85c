"""One run of the Snakefile: it plans the jobs, answers the rules' questions, and closes the run."""

import atexit
import gc
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from filelock import FileLock, Timeout

from reprorec.errors import ReprorecError
from reprorec.home import HOME
from reprorec.report.catalogue import needs
from reprorec.steps.checksums import changed
from reprorec.steps.job import SHARED, WORK, Job
from reprorec.storage import read_json
from reprorec.workflow.config import load_config
from reprorec.workflow.config_file import read_config_file
from reprorec.workflow.datasets import chosen_datasets, fetch_job, prepare
from reprorec.workflow.jobs import describe, make_job
from reprorec.workflow.plan import Plan

F = TypeVar("F", bound=Callable[..., Any])


def plain_errors(method: F) -> F:
    """End the run with the error's own line: Snakemake would wrap it in a traceback."""

    @wraps(method)
    def guarded(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except (ReprorecError, OSError) as error:
            # Once jobs run, Snakemake swallows an exit's message.
            atexit.register(print, f"error: {error}", file=sys.stderr)
            sys.exit(1)

    return cast(F, guarded)


class Session:
    """Exists in the main process only. A job on a cluster reads its description instead."""

    @plain_errors
    def __init__(self, given: Mapping[str, Any], files: list[Path], checkpoints: Any) -> None:
        _refuse_dropped_settings(files)
        self.given, self.checkpoints = dict(given), checkpoints
        self.config = load_config(given)
        self.jobs: dict[Path, Job] = {}
        self.finals: dict[str, Job] = {}
        self.plans: dict[tuple[str, ...], Plan] = {}
        self.fetches: dict[tuple[str, ...], Job | None] = {}
        self.failed, self.interrupted, self.folder = False, False, Path.cwd()
        self._take_folder()
        atexit.register(self._close)

    def _take_folder(self) -> None:
        """The system frees this lock when its holder dies, so what a killed run left can go."""
        WORK.mkdir(exist_ok=True)
        self.lock = FileLock(WORK / "run.lock", timeout=0, thread_local=False)
        try:
            self.lock.acquire()
        except Timeout:
            raise ReprorecError(
                f"another run is alive in {Path.cwd()}; wait for it, or use another --directory"
            ) from None
        shutil.rmtree(".snakemake/locks", ignore_errors=True)
        shutil.rmtree(WORK / "fetch", ignore_errors=True)  # So that each run tries again.
        for folder in (WORK, Path("reports"), Path("exports")):
            for leftover in folder.rglob(".partial-*"):
                leftover.unlink(missing_ok=True)

    def _add(self, jobs: Iterable[Job | None]) -> None:
        for job in filter(None, jobs):
            self.jobs[job.description] = job
            describe(job)

    def _plan(self, datasets: Iterable[str]) -> Plan:
        """Each checkpoint raises until its job has run; Snakemake then asks again."""
        names, reasons = tuple(datasets), {}
        if names in self.plans:
            return self.plans[names]
        if fetch := self.fetches.setdefault(names, fetch_job(self.config, names)):
            self._add([fetch])
            self.checkpoints.fetch.get(job=fetch.name)
            reasons = read_json(fetch.summary)["reasons"]
        prepared = [prepare(self.config, name, reasons) for name in names]
        unnarrowed = not self.config.datasets and names == self.config.design.datasets
        if unnarrowed and not any(data.read for data in prepared):
            prepared.append(prepare(self.config, "synthetic", reasons))
        early = [job for data in prepared for job in (data.read, *data.splits.values()) if job]
        survey = make_job("survey", "survey", ["data"], {}, [job.summary for job in early])
        self._add([*early, survey])
        if not all(job.summary.exists() for job in early):
            survey.summary.unlink(missing_ok=True)
        self.checkpoints.survey.get(job=survey.name)
        self.plans[names] = Plan(self.config, prepared)
        self._add(self.plans[names].fits.values())
        return self.plans[names]

    @plain_errors
    def final(self, name: str) -> Job:
        """The job `report`, `tuned`, `export-…`, `figures-…` or `tables-…`, with all it needs."""
        if name not in self.finals:
            kind, _, rest = name.partition("-")
            datasets = chosen_datasets(self.config)
            if kind in ("figures", "tables"):
                needed = needs(f"{kind}/{rest}", datasets)
                job = self._plan(needed.datasets).report("", f"{kind}/{rest}", needed.wants)
            elif kind == "export":
                job = self._plan(datasets).export(rest)
            elif kind == "tuned":
                self._add(searches := list(self._plan(datasets).searches()))
                job = self._plan(datasets).tuned(searches)
            else:
                job = self._plan(datasets).report(self._command)
            self._add([job])
            self.finals[name] = job
            if job.summary.exists() and not _is_current(job):
                job.summary.unlink()
        return self.finals[name]

    @cached_property
    def _command(self) -> str:
        """The config that the user gave is spelt out, however it arrived, with whole paths."""
        given = {key: value for key, value in self.given.items() if key != "data"}
        resolved = self.config.model_dump(mode="json", by_alias=True, exclude_unset=True)
        for key in ("data_dir", "own_data", "own_models"):
            if key in given or (key == "own_data" and "data" in self.given):
                given[key] = resolved[key]
        settings = [f"{key}={_as_typed(value)}" for key, value in sorted(given.items())]
        program = (
            ["snakemake"] if self.folder == HOME else ["reprorec", "run", "--out", str(self.folder)]
        )
        return shlex.join(
            [*program, "--cores", "all", *(["--config", *settings] if settings else [])]
        )

    def notice_interrupts(self) -> None:
        """Snakemake ends a run that the user stopped just as one that failed."""

        def notice(number: int, frame: Any) -> None:
            self.interrupted = True
            handlers[number](number, frame)

        handlers: dict[int, Any] = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM)}
        for number, handler in handlers.items():
            if callable(handler) and threading.current_thread() is threading.main_thread():
                signal.signal(number, notice)

    def report_what_finished(self) -> None:
        """After a failure: build the report from the jobs that did finish, naming the others."""
        self.failed = True
        job = self.finals.get("report")
        if self.interrupted or job is None or job.summary.exists() or _last_words(job):
            return
        failures = {
            str(fit.arrays): _last_words(fit)
            or "it was stopped, perhaps for lack of memory or time"
            for fit in self.jobs.values()
            if str(fit.arrays) in job.inputs and not fit.summary.exists()
        }
        manifest = job.arguments["manifest"]
        finished = [path for path in manifest["jobs"] if Path(path).exists()]
        manifest = manifest | {"failures": failures, "jobs": finished}
        job = self.finals["report"] = replace(job, arguments=job.arguments | {"manifest": manifest})
        describe(job)
        subprocess.run([sys.executable, "-Pm", "reprorec.steps", job.description, "1"], check=False)

    def _close(self) -> None:
        """The terminal's last lines. Snakemake's own hooks do not run if nothing was to do."""
        lines = []
        os.chdir(self.folder)  # Snakemake has left it by now.
        for job in self.finals.values():
            if job.summary.exists():
                lines += ["", *read_json(job.summary)["closing"]]
        if self.failed and self.interrupted:
            lines.append("Interrupted. The same command goes on from here.")
        elif self.failed:
            failed = (job for job in self.jobs.values() if not job.summary.exists())
            lines += [f"error: {words}" for words in map(_last_words, failed) if words]
            if shutil.disk_usage(WORK).free < 2**20:  # Then nothing could be logged.
                lines.append(f"error: No space left in {self.folder}. Free some, and run again.")
        else:
            shutil.rmtree(SHARED, ignore_errors=True)
        if lines:
            print(*lines, sep="\n", file=sys.stderr)
        gc.freeze()  # Collecting at exit would be a tenth of a run with nothing to do.


def _refuse_dropped_settings(files: list[Path]) -> None:
    """Snakemake keeps only the last of a repeated option, or of a key that a file repeats."""
    for option in ("--config", "--configfile"):
        if sys.argv.count(option) > 1:
            raise ReprorecError(f"{option} is given twice; put all of its values after one")
    for file in files:
        read_config_file(file)


def _as_typed(value: Any) -> str:
    plain = isinstance(value, str) and re.fullmatch(r"[\w./-]+", value)
    return value if plain else json.dumps(value, ensure_ascii=False, default=str)


def _is_current(job: Job) -> bool:
    """Whether the job's last run had this description, and its files are as it left them."""
    return not changed(read_json(job.summary)["written"])


def _last_words(job: Job) -> str:
    lines = job.log.read_text("utf-8", "replace").splitlines() if job.log.exists() else []
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    return errors[-1] if errors else ""
