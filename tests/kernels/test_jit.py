"""The cache of compiled kernels, with real processes."""

import os
import subprocess
import sys

import pytest
from helpers import run

from reprorec.home import HOME

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi2,+popcnt"}
KERNEL = """
import sys
import numpy as np
from callee import offset
from reprorec.kernels.jit import kernel

@kernel
def shifted(x):
    return x[0] + offset()

print(shifted(np.array([1], sys.argv[1])), sum(shifted.stats.cache_hits.values()))
"""
CALLEE = "from reprorec.kernels.jit import helper\n@helper\ndef offset():\n    return {}\n"


@pytest.fixture
def call(tmp_path, monkeypatch):
    for name in AVX2:  # The test of portability runs this file too.
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))

    def start(dtype="int64", **env):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | env
        words = [sys.executable, "-B", tmp_path / "kernel.py", dtype]
        return subprocess.Popen(words, env=env, stdout=subprocess.PIPE, text=True)

    return start


def said(process):
    return process.communicate()[0].strip()


def test_jobs_that_start_at_once_compile_once_and_get_their_own_code(call):
    outputs = sorted(map(said, [call(dtype) for dtype in ["int64", "float64"] * 2]))
    assert outputs == ["2 0", "2 1", "2.0 0", "2.0 1"]


def test_an_edited_callee_and_another_processor_compile_anew(call, tmp_path):
    assert said(call()) == "2 0"
    assert said(call(NUMBA_CPU_NAME="generic")) == "2 0"
    assert said(call()) == "2 1"
    (tmp_path / "callee.py").write_text(CALLEE.format(5))
    assert said(call()) == "6 0"


def test_without_a_writable_cache_kernels_still_run_and_write_nothing(call, tmp_path):
    before = set(tmp_path.rglob("*"))
    assert said(call(NUMBA_CACHE_DIR=os.devnull)) == "2 0"
    assert set(tmp_path.rglob("*")) == before


CHAIN = """
import hashlib
from reprorec import BUCM, Synthetic
fitted = BUCM(topics=20, sweeps=10).fit(Synthetic().generate(0)).fitted
print(hashlib.sha256(fitted.theta.tobytes()).hexdigest())
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "processor", [AVX2, {"NUMBA_CPU_NAME": "generic"}], ids=["avx2", "generic"]
)
def test_kernels_are_portable(processor):
    from llvmlite.binding import get_host_cpu_features

    if processor is AVX2 and not get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    env = os.environ | processor
    assert run([sys.executable, "-c", CHAIN], env=env) == run([sys.executable, "-c", CHAIN])
    folders = ["tests/kernels", "tests/models", "tests/evaluation"]
    run(
        [sys.executable, "-m", "pytest", "-qx", "-n2", *folders],
        env=env | {"REPROREC_DATA": ""},
        cwd=HOME,
    )
