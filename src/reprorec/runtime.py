"""What a fit may use while it runs: threads, a progress display and a checkpoint file."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from reprorec.storage import read_arrays, write_arrays


@dataclass(frozen=True)
class Runtime:
    threads: int = 1
    progress: Callable[[int, int], None] | None = None
    checkpoints: Path | None = None
    checkpoint_seconds: float = 60.0
    loops: Iterator[int] = field(default_factory=count)
    resumed_seconds: list[float] = field(default_factory=list)


_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_ALONE, _ALL_CORES = Runtime(), Runtime(threads=_CORES)
_current = ContextVar("runtime", default=_ALL_CORES)


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 - SciPy has a BLAS of its own, and only a loaded one is found

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def running(**changes: Any) -> Iterator[None]:
    """Run a block with some fields of `Runtime` changed."""
    if "checkpoints" in changes:
        changes |= {"loops": count(), "resumed_seconds": []}
    token = _current.set(replace(_current.get(), **changes))
    try:
        # BLAS sums change in their last bits with the number of threads.
        with _blas().limit(limits=1):
            yield
    finally:
        _current.reset(token)


def resumed_seconds() -> float:
    """The time that earlier processes spent on what this fit took from checkpoints."""
    return sum(_current.get().resumed_seconds)


@cache
def _pool(workers: int, _process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers)


def in_parallel(work: Callable[[Any], object], tasks: Sequence[Any]) -> None:
    """Call `work` on each task. Tasks must be independent, so that threads change no result."""
    threads = min(_current.get().threads, len(tasks))
    if threads <= 1:
        for task in tasks:
            work(task)
        return

    def share(thread: int) -> None:
        token = _current.set(_ALONE)  # Work that divides itself again would wait on its own pool.
        try:
            for n in range(thread * len(tasks) // threads, (thread + 1) * len(tasks) // threads):
                work(tasks[n])
        finally:
            _current.reset(token)

    pool = _pool(_current.get().threads - 1, os.getpid())
    others = [pool.submit(share, thread) for thread in range(1, threads)]
    share(0)
    for other in others:
        other.result()


def over_rows(kernel: Callable[..., object], starts: np.ndarray, *arguments: Any) -> None:
    """Call `kernel(first, last, starts, *arguments)` on runs of rows with equal numbers of entries.

    The runs depend on the number of threads, so the kernel must treat each row on its own.
    """
    pieces = max(1, min(_current.get().threads, starts[-1] // 20_000))
    cuts = [
        0,
        *np.searchsorted(starts, starts[-1] * np.arange(1, pieces) // pieces),
        len(starts) - 1,
    ]
    in_parallel(lambda i: kernel(int(cuts[i]), int(cuts[i + 1]), starts, *arguments), range(pieces))


def iterate(steps: int, **state: np.ndarray) -> Iterator[int]:
    """Count the steps of a fit, show progress, and resume after a crash.

    `state` is every array that one step hands to the next. The loop must update them in place,
    and take its randomness from the seed and the step's number alone.
    """
    runtime = _current.get()
    path = runtime.checkpoints and runtime.checkpoints / f"loop-{next(runtime.loops)}.npz"
    first, spent = 0, 0.0
    if path and path.exists():
        (first, spent), saved = read_arrays(path, "checkpoint")
        runtime.resumed_seconds.append(spent)
        for name, array in state.items():
            array[...] = saved[name]
    started = saved_at = time.monotonic()
    for step in range(first, steps):
        if path and step > first and time.monotonic() - saved_at >= runtime.checkpoint_seconds:
            write_arrays(path, "checkpoint", (step, spent + time.monotonic() - started), state)
            saved_at = time.monotonic()
        if runtime.progress:
            runtime.progress(step, steps)
        yield step
