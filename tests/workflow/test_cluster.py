import json
import os
import re
import runpy
import subprocess

import pytest
from helpers import QUICK, TINY, command, measurements, require, run, snakemake

from reprorec.home import HOME

FAST_POLLING = ["--seconds-between-status-checks=1", "--latency-wait=5", "--jobs=8"]


def usage(folder):
    return [json.loads(path.read_text())["usage"] for path in folder.glob("work/holdout/*.json")]


@pytest.mark.slow
def test_slurm_gives_the_numbers_of_a_local_run(tmp_path):
    """REPROREC_SLURM may name a program that runs its arguments against a cluster."""
    wrapper = os.environ.get("REPROREC_SLURM", "").split()
    require("sbatch")
    if subprocess.run([*wrapper, "timeout", "5", "squeue"], capture_output=True).returncode:
        pytest.skip("no SLURM answers")
    words = ["--profile", HOME / "profiles" / "slurm", "--slurm-status-command=squeue"]
    words += ["--slurm-init-seconds-before-status-checks=2", *FAST_POLLING]
    output = run([*wrapper, *command(tmp_path / "slurm", *words, **QUICK)])
    assert 3 < output.count("has been submitted with SLURM jobid") < len(usage(tmp_path / "slurm"))
    snakemake(tmp_path / "local", **QUICK)
    assert measurements(tmp_path / "slurm").equals(measurements(tmp_path / "local"))


@pytest.mark.slow
def test_the_generic_profile_passes_resources_and_a_failure_spares_its_group(tmp_path):
    qsub = tmp_path / "qsub"  # A scheduler that starts each job at once.
    qsub.write_text(
        f'#!/bin/sh\necho "$@" >> {tmp_path}/submitted\n'
        'for script; do :; done\nsh "$script" >/dev/null 2>&1 &\necho $!\n'
    )
    qsub.chmod(0o755)
    env = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    words = ["--profile", HOME / "profiles" / "generic", "--retries=1", *FAST_POLLING]
    singular = {"models": [*TINY["models"], "pmf"], "settings": {"pmf": {"penalty": 1e-300}}}
    output = snakemake(tmp_path / "generic", *words, fails=True, env=env, **singular)
    assert "pmf" in output.splitlines()[-1]
    snakemake(tmp_path / "local")
    assert measurements(tmp_path / "generic").equals(measurements(tmp_path / "local"))
    asked = re.findall(r"mem=(\d+)mb", (tmp_path / "submitted").read_text())
    assert int(asked[-1]) == 2 * int(asked[-2]) > 1000


def test_conda_and_pip_have_the_versions_of_one_source():
    envs = HOME / "envs"
    assert (envs / "environment.yaml").read_text() == runpy.run_path(envs / "pin.py")[
        "environment"
    ]()
    pins = {line for line in (envs / "versions.txt").read_text().splitlines() if line[0] != "#"}
    assert pins <= set((envs / "requirements.txt").read_text().splitlines())
