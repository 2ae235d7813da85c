"""Compilation, and a cache of compiled kernels that many processes can share."""

import hashlib
import inspect
import os
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

from reprorec.sources import digest

F = TypeVar("F", bound=Callable[..., Any])

_compiling = [0.0]


def helper(function: F) -> F:
    """Compile a function that only kernels call. It is cached as a part of them."""
    return numba.njit(function, error_model="numpy", no_cpython_wrapper=True, forceinline=True)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return _cached(numba.njit(function, nogil=True, error_model="numpy"))


def reordering_kernel(function: F) -> F:
    """A `kernel` whose sums may be reordered, so its last bits can differ between processors."""
    fastmath = {"reassoc", "contract", "nsz"}
    return _cached(numba.njit(function, nogil=True, error_model="numpy", fastmath=fastmath))


def compile_seconds() -> float:
    """The time that this process has spent on compiling and loading kernels."""
    return _compiling[0]


def _cached(dispatcher: Any) -> Any:
    # numba notices edits to a kernel's own file only, so the folder is named after its imports too.
    # Within the folder numba keys each entry by processor model and features.
    source = Path(inspect.getfile(dispatcher.py_func))
    key = hashlib.sha256(f"{digest(source)} {numba.__version__}".encode()).hexdigest()[:16]
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("reprorec")
    folder = Path(root, f"{source.stem}-{key}")
    # Two processes that add to one cache index at once can pair a signature with the wrong code.
    lock = FileLock(folder / f"{dispatcher.__name__}.lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        writable = os.access(folder, os.W_OK)
    except OSError:
        writable = False
    if writable:
        default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        dispatcher.enable_caching()
        numba.config.CACHE_DIR = default
    compile_ = dispatcher.compile

    def compile_alone(signature: Any) -> Any:
        with global_compiler_lock:
            start = time.perf_counter()
            with lock if writable else nullcontext():
                compiled = compile_(signature)
            _compiling[0] += time.perf_counter() - start
        return compiled

    dispatcher.compile = compile_alone
    return dispatcher
