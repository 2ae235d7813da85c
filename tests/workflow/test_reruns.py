"""Each kind of change, on a copy of the project, and exactly which jobs it reruns."""

import os
import shutil

import pytest
from helpers import jobs_in, measurements, small, snakemake

from reprorec.home import HOME

MINE = {"given_n films-given-n-mine", "holdout films-holdout-mine"}
LDA = {"holdout films-holdout-lda", "holdout synthetic-holdout-lda"}
MINE |= {job.replace("films", "synthetic") for job in MINE}


@pytest.mark.slow
def test_each_change_reruns_the_affected_jobs_and_no_others(tmp_path):
    home, folder = tmp_path / "project", tmp_path / "run"
    for part in ("src", "rules", "profiles", "envs", "reports/published", "reports/reference"):
        shutil.copytree(HOME / part, home / part)
    for part in ("Snakefile", "config.yaml"):
        shutil.copy(HOME / part, home)
    folder.mkdir()
    example = (HOME / "examples" / "shrunk_mean.py").read_text()
    (folder / "mine.py").write_text(example + "\nimport neighbour\n")
    (folder / "neighbour.py").touch()
    small().to_frame().to_csv(folder / "films.csv", index=False)
    config = {
        "datasets": ["synthetic", "films"],
        "models": ["pcc", "lda", "mine"],
        "own_data": {"films": {"path": "films.csv"}},
        "own_models": {"mine": {"class": "mine.py:ShrunkMean"}},
    }

    def rerun(**changes):
        config.update(changes)
        return jobs_in(
            snakemake(folder, home=home, env={"PYTHONPATH": str(home / "src")}, **config)
        )

    def edit(path):
        path.write_text(path.read_text() + "\n")

    everything, package = rerun(), home / "src" / "reprorec"
    first = measurements(folder)
    assert rerun() == set()

    assert rerun(settings={"lda": {"beta": 0.5}}) == LDA | {"report"}
    assert not measurements(folder).equals(first)
    shutil.rmtree(folder / ".snakemake")
    assert rerun(settings={}) == {"report"}  # The earlier results are still good.
    assert measurements(folder).equals(first)

    for source in ("mine.py", "neighbour.py"):
        edit(folder / source)
        assert rerun() == MINE | {"report"}
    for source in ("models/gibbs.py", "kernels/gibbs.py"):
        edit(package / source)
        assert rerun() == LDA | {"report"}
    edit(next((package / "report").rglob("*.css")))
    assert rerun() == {"report"}
    next((folder / "reports" / "figures").iterdir()).unlink()
    assert rerun() == {"report"}

    os.utime(folder / "films.csv")
    assert rerun() == set()
    small(seed=1).to_frame().to_csv(folder / "films.csv", index=False)
    os.utime(folder / "films.csv", (0, 0))  # As `cp -p` or an unzip leaves it.
    assert rerun() == {job for job in everything if "synthetic" not in job}

    (folder / "reports" / "figures" / "notes.txt").write_text("the user's own")
    assert rerun(models=["pcc"], datasets=["films"]) == {"report"}
    assert set(measurements(folder).model + measurements(folder).dataset) == {"pccfilms"}
    assert not list((folder / "reports").rglob("*synthetic*"))
    assert (folder / "reports" / "figures" / "notes.txt").exists()

    assert rerun(seed=1) == {
        *("split films-given-n", "split films-holdout", "given_n films-given-n-pcc", "report")
    }
