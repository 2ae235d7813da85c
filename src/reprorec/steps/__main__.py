"""`python -m reprorec.steps DESCRIPTION THREADS` runs one job."""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")

import gc
import shutil
import sys
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from filelock import FileLock

from reprorec.errors import ReprorecError
from reprorec.runtime import running
from reprorec.steps.checksums import changed, checksums
from reprorec.steps.job import Job
from reprorec.steps.usage import usage
from reprorec.storage import read_json, write_json

PROGRESS_SECONDS = 10


def _progress_lines(label: str) -> Callable[[int, int], None]:
    """Lines, not a bar: several jobs share the terminal."""
    shown_at = time.monotonic()

    def show(step: int, steps: int) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= PROGRESS_SECONDS:
            shown_at = time.monotonic()
            print(f"  {label}: step {step + 1} of {steps}", flush=True)

    return show


def _replace_files(job: Job, files: list[str]) -> dict[str, str]:
    """Remove what this job wrote last time and not now, unless the user has edited it."""
    listing, written = job.summary.with_suffix(".files"), checksums(files)
    before = read_json(listing) if listing.exists() else {}
    for file, checksum in checksums(before.keys() - written.keys()).items():
        if checksum == before[file]:
            Path(file).unlink()
    write_json(listing, written)
    return written


def _refuse_edits(job: Job) -> None:
    """What other code or data gives must not be stored under this job's name."""
    if edited := changed(job.files):
        shutil.rmtree(job.scratch, ignore_errors=True)
        job.arrays.unlink(missing_ok=True)
        raise ReprorecError(f"{edited[0]} changed during the run; run again")


def run(job: Job, threads: int) -> None:
    started, described = time.perf_counter(), checksums([job.description])
    job.scratch.parent.mkdir(parents=True, exist_ok=True)
    # The same job of a killed run may still be alive.
    with FileLock(job.scratch.with_name(f"{job.name}.lock")):
        _refuse_edits(job)
        step = import_module(f"reprorec.steps.{job.step}")
        with running(threads=threads, progress=_progress_lines(job.label), checkpoints=job.scratch):
            summary = step.run(job)
        _refuse_edits(job)
        if job.stage == "report":
            summary["written"] = described | _replace_files(job, summary.get("files", []))
        write_json(job.summary, summary | {"usage": usage(job, time.perf_counter() - started)})
        shutil.rmtree(job.scratch, ignore_errors=True)


def main(description: str, threads: str) -> None:
    gc.set_threshold(100_000)  # Importing numba makes many objects and no garbage.
    job = Job.read(Path(description))
    try:
        run(job, int(threads))
    except KeyboardInterrupt:
        sys.exit(130)
    except (Exception, SystemExit) as error:
        reason = " ".join(str(error).splitlines())
        if isinstance(error, OSError):
            print(f"error: {job.label}: {reason}", flush=True)  # A full disk takes no log.
        elif not isinstance(error, ReprorecError):
            traceback.print_exc()
            reason = f"{type(error).__name__}: {reason}"
        sys.exit(f"error: {job.label}: {reason}")
    gc.freeze()  # Collecting numba's objects at exit takes longer than many a job.


if __name__ == "__main__":
    main(*sys.argv[1:])
