import os
import random
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial

import pytest
from helpers import QUICK, command, jobs_in, measurements, require, run, snakemake

MODELS = """
import os, signal, time
from pathlib import Path
import numpy as np
from reprorec import ItemAvg, Model

class Diverges(Model):
    rate: float = 9.0
    def learn(self, train, seed):
        return self
    def predict(self, users, items):
        return np.full(len(users), np.nan)

class Dies(Model):
    def learn(self, train, seed):
        if not Path("cured").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return ItemAvg().learn(train, seed)

class Waits(Model):
    def learn(self, train, seed):
        with open("calls", "a") as calls:
            calls.write("x")
        while Path("calls").read_text() == "xx":
            time.sleep(0.05)
        return ItemAvg().learn(train, seed)
"""


def with_models(folder, *names):
    (folder / "models.py").write_text(MODELS)
    own = {name.lower(): {"class": f"models.py:{name}"} for name in names}
    return {"own_models": own, "models": ["top-pop", *own], "experiments": ["holdout"]}


def start(words):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # A shell's background job ignores Ctrl-C, and would hand that on.
    as_typed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(words, start_new_session=True, preexec_fn=as_typed, **quiet)


def kill(process, jobs_too=True):
    with suppress(ProcessLookupError):
        (os.killpg if jobs_too else os.kill)(process.pid, signal.SIGKILL)
    process.wait()


def test_failing_models_are_named_and_cost_no_other_result(tmp_path):
    config = with_models(tmp_path, "Diverges", "Dies")
    ending = snakemake(tmp_path, fails=True, **config).split("Complete log")[-1]
    assert "diverges" in ending
    assert "'rate': 9.0" in ending
    assert set(measurements(tmp_path).model) == {"top-pop"}
    page = (tmp_path / "reports" / "report.html").read_text()
    assert "NaN or infinite" in page
    assert "it was stopped" in page

    (tmp_path / "cured").touch()
    output = snakemake(tmp_path, fails=True, **config)
    assert jobs_in(output) == {f"holdout synthetic-holdout-{name}" for name in ("dies", "diverges")}
    assert set(measurements(tmp_path).model) == {"top-pop", "dies"}


def test_a_bad_data_file_stops_the_run_before_any_fit(tmp_path):
    (tmp_path / "bad.csv").write_text("user,item,rating\n1,1,4\n1,2,good\n")
    output = snakemake(tmp_path, fails=True, data="bad.csv", datasets=None)
    assert jobs_in(output) == {"read bad"}
    assert "line 3" in output.splitlines()[-1]
    assert "Traceback" not in output


def test_a_live_run_keeps_its_lock_and_a_killed_one_resumes_where_it_was(tmp_path):
    config, calls = with_models(tmp_path, "Waits"), tmp_path / "calls"
    first = start(command(tmp_path, **config))
    try:
        while not (calls.exists() and calls.read_text() == "xx"):
            assert first.poll() is None
            time.sleep(0.1)
        assert "another run is alive" in snakemake(tmp_path, fails=True, **config)
        assert list((tmp_path / ".snakemake" / "locks").iterdir())
    finally:
        kill(first)
    snakemake(tmp_path, **config)
    assert calls.read_text() == "xxx"  # The first repeat was not fitted again.
    assert set(measurements(tmp_path).repeat) == {"0", "1"}


def test_ctrl_c_leaves_the_last_report_as_it_was(tmp_path):
    config, calls = with_models(tmp_path, "Waits"), tmp_path / "calls"
    snakemake(tmp_path, models=["top-pop"])
    before = measurements(tmp_path)
    process = start(command(tmp_path, **config))
    try:
        while not (calls.exists() and calls.read_text() == "xx"):
            assert process.poll() is None
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60)
    finally:
        kill(process)
    assert measurements(tmp_path).equals(before)
    assert "it was stopped" not in (tmp_path / "reports" / "report.html").read_text()


@pytest.mark.slow
def test_runs_killed_at_random_moments_end_with_the_undisturbed_numbers(tmp_path):
    """REPROREC_KILLS says how many. Every other kill spares the jobs, which live on as orphans."""
    began = time.monotonic()
    snakemake(tmp_path / "calm", **QUICK)
    duration, moments = time.monotonic() - began, random.Random(0)
    for number in range(int(os.environ.get("REPROREC_KILLS", "2"))):
        folder = tmp_path / str(number)
        process = start(command(folder, **QUICK))
        time.sleep(moments.uniform(0, 0.9 * duration))
        kill(process, jobs_too=number % 2 == 0)
        snakemake(folder, **QUICK)
        assert measurements(folder).equals(measurements(tmp_path / "calm"))


@pytest.mark.slow
def test_a_run_that_filled_the_disk_finishes_once_there_is_room(tmp_path):
    require("mount")
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200k", "full", disk]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("cannot mount a small disk")
    try:
        for size in ("400k", "700k", "50m"):
            assert "No space left" in snakemake(disk, fails=True)
            run(["mount", "-o", f"remount,size={size}", disk])
        snakemake(disk)
        snakemake(tmp_path / "calm")
        assert measurements(disk).equals(measurements(tmp_path / "calm"))
        assert not list(disk.rglob(".partial-*"))
    finally:
        run(["umount", disk])
