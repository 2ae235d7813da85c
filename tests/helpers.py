"""What the tests share: small data, built-in models, and the real Snakemake."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from reprorec import Synthetic, read_ratings
from reprorec.home import HOME
from reprorec.models.lookup import find_class
from reprorec.models.registry import MODELS

BIN = Path(sys.executable).parent


def ratings_of(rows, **options):
    return read_ratings(pd.DataFrame(rows, columns=["user", "item", "rating"]), **options)


def small(seed=0, users=60, items=40, ratings=1200):
    return Synthetic(users=users, items=items, ratings=ratings, communities=3).generate(seed)


def dense(ratings):
    matrix = np.full((ratings.n_users, ratings.n_items), np.nan)
    matrix[ratings.users, ratings.items] = ratings.values
    return matrix


def cheap(name, **changes):
    """A built-in model with few topics and few steps."""
    model_class = find_class(MODELS[name].target)
    few = {"topics": 4, "sweeps": 12, "steps": 6}
    few = {key: value for key, value in few.items() if key in model_class.model_fields}
    return model_class(**few | MODELS[name].settings | changes)


def require(program):
    """Skip without `program`, except in CI."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


TINY = {
    "datasets": ["synthetic"],
    "synthetic": {"users": 80, "items": 60, "ratings": 2400},
    "models": ["pcc", "top-pop", "lda"],
    "experiments": ["given-n", "holdout"],
    "repeats": 2,
    "max_steps": 10,
    "fetch": "none",
}

# The whole quick preset: on real data if that is there, else on the default synthetic set.
QUICK = dict.fromkeys(
    ("models", "experiments", "datasets", "synthetic", "repeats", "max_steps"), ...
)
QUICK |= {
    "preset": "quick",
    "data_dir": str(Path(os.environ.get("REPROREC_DATA") or "none").resolve()),
}


def command(folder, *words, home=HOME, cores=2, **config):
    """Snakemake, offline, on the TINY config with some keys changed; `...` drops one."""
    folder.mkdir(parents=True, exist_ok=True)
    config = {key: value for key, value in (TINY | config).items() if value is not ...}
    (folder / "test.yaml").write_text(yaml.safe_dump(config))
    where = ["--snakefile", home / "Snakefile", "--directory", folder]
    return [
        BIN / "snakemake",
        *words,
        *where,
        f"--cores={cores}",
        "--configfile",
        folder / "test.yaml",
    ]


def run(words, fails=False, **options):
    """The command's output, having checked how it ended."""
    done = subprocess.run(
        words, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    assert bool(done.returncode) == fails, done.stdout[-4000:]
    return done.stdout


def snakemake(folder, *words, fails=False, env=None, **config):
    return run(command(folder, *words, **config), fails, env=os.environ | (env or {}))


def jobs_in(output):
    """The jobs that Snakemake started, as "rule name", without their digests."""
    lines = re.findall(r"^Job \d+: (.*?)(?:-[0-9a-f]{12})?$", output, re.MULTILINE)
    return set(lines) - {"survey data"}


def measurements(folder):
    """results.csv as text, without the one metric that depends on the machine."""
    results = pd.read_csv(folder / "reports" / "results.csv", dtype=str, keep_default_na=False)
    return results[results.metric != "fit_seconds"].reset_index(drop=True)
