"""The real Snakemake, on tiny data."""

import html
import shlex
import shutil
import zipfile

import pandas as pd
import pytest
import yaml
from helpers import BIN, TINY, command, jobs_in, measurements, run, small, snakemake

from reprorec import BUCM, LDA, PCC, GivenN, Holdout, Synthetic, evaluate
from reprorec.data.netflix import write_netflix
from reprorec.home import HOME

pytestmark = pytest.mark.xdist_group("runs")


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a run's $folder")
    return folder, snakemake(folder)


def test_results_have_the_promised_shape_and_equal_the_python_api(done):
    folder, output = done
    results = pd.read_csv(folder / "reports" / "results.csv", float_precision="round_trip")
    key = "experiment,dataset,model,train_users,given,topics,candidates,k,metric,repeat".split(",")  # noqa: SIM905
    assert list(results) == [*key, "value", "stand_in"]
    assert not results.duplicated(key).any()
    assert results.stand_in.all()
    assert str(folder / "reports" / "report.html") in output.splitlines()[-1]

    data = Synthetic(**TINY["synthetic"]).generate(0)
    for name, model, protocol in [("lda", LDA(sweeps=10), Holdout), ("pcc", PCC(), GivenN)]:
        direct = evaluate(model, data, protocol(repeats=2), name="synthetic")
        ours = results[results.model == name]
        values = [sorted(f.value[f.metric != "fit_seconds"]) for f in (direct, ours)]
        assert values[0] == values[1]


def test_a_second_run_has_nothing_to_do_and_still_ends_with_the_report(done):
    output = snakemake(done[0])
    assert "Nothing to be done" in output
    assert "report.html" in output.splitlines()[-1]


def test_another_name_for_python_reruns_nothing(done):
    for python in ("python", "python3"):
        assert not jobs_in(run([BIN / python, "-m", "snakemake", *command(done[0])[1:]]))


def test_snakemakes_own_report_works(done, tmp_path):
    snakemake(done[0], "--report", tmp_path / "own.zip")
    assert any(
        name.endswith("results.csv") for name in zipfile.ZipFile(tmp_path / "own.zip").namelist()
    )


def test_cores_job_order_and_model_list_change_no_number(done, tmp_path):
    snakemake(tmp_path, "--prioritize", "given_n", cores=1, models=["item-avg", "lda", "pcc"])
    first, second = (
        m[m.model.isin(["lda", "pcc"])] for m in map(measurements, (done[0], tmp_path))
    )
    assert len(first) > 500
    assert first.to_numpy().tolist() == second.to_numpy().tolist()


def test_the_snakefile_works_as_a_module(done, tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"module study:\n    snakefile: {str(HOME / 'Snakefile')!r}\n    config: {TINY!r}\n\n"
        "use rule * from study as study_*\n"
    )
    run([BIN / "snakemake", "--cores=2", "study_all"], cwd=tmp_path)
    assert measurements(tmp_path).equals(measurements(done[0]))


def test_one_table_runs_only_the_jobs_that_it_needs(tmp_path):
    output = snakemake(tmp_path, "reports/tables/ranking-synthetic.tex")
    fits = {job for job in jobs_in(output) if job.startswith(("given_n", "holdout"))}
    assert fits == {"holdout synthetic-holdout-lda", "holdout synthetic-holdout-top-pop"}
    assert "LDA" in (tmp_path / "reports/tables/ranking-synthetic.tex").read_text()
    assert not (tmp_path / "reports" / "report.html").exists()
    assert "did you mean" in snakemake(tmp_path, "reports/figures/figure2a.pdf", fails=True)


def test_with_no_data_synthetic_runs_and_the_last_lines_say_what_to_supply(tmp_path):
    output = snakemake(tmp_path, datasets=None, models=["pcc"])
    assert set(measurements(tmp_path).dataset) == {"synthetic"}
    ending = output[output.rindex("Complete log") :]
    for name in ("ml-100k", "ml-1m", "eachmovie", "netflix"):
        assert str(tmp_path / "data" / name) in ending


def test_a_failed_download_is_tried_again_and_reruns_nothing_else(tmp_path, mirror):
    config = {"datasets": ["synthetic", "ml-100k"], "fetch": "open", "models": ["top-pop"]}
    assert "ml-100k" in snakemake(tmp_path, env=mirror.env, **config).split("Complete log")[-1]
    assert jobs_in(snakemake(tmp_path, env=mirror.env, **config)) == {"fetch download"}

    with zipfile.ZipFile(mirror.folder / "ml-100k.zip", "w") as archive:
        lines = small().to_frame().astype({"rating": int}).assign(time=0)
        archive.writestr("ml-100k/u.data", lines.to_csv(sep="\t", header=False, index=False))
    started = jobs_in(snakemake(tmp_path, env=mirror.env, **config))
    assert "holdout ml-100k-holdout-top-pop" in started
    assert not [job for job in started if "synthetic" in job]
    assert "Nothing to be done" in snakemake(tmp_path, env=mirror.env, **config)


def test_netflix_runs_from_its_own_layout_in_a_read_only_folder(tmp_path):
    source = tmp_path / "shelf" / "netflix"
    write_netflix(small(users=200, items=80, ratings=4000), source, "files")
    source.parent.chmod(0o555)
    sample = {"items": 50, "ratings": 1500}
    config = {"datasets": ["netflix"], "netflix_sample": sample, "data_dir": str(source.parent)}
    snakemake(tmp_path / "run", "export_splits", "all", models=["bucm", "pmf"], **config)
    results = measurements(tmp_path / "run")
    assert set(zip(results.model, results.topics, strict=True)) == {("bucm", "10")}
    assert len(pd.read_csv(tmp_path / "run/exports/netflix/holdout/repeat-0/test.csv")) == 600
    assert (tmp_path / "run/reports/figures/figure-2e.pdf").exists()


def test_tuning_writes_a_config_that_the_next_run_uses(tmp_path):
    shutil.copy(HOME / "examples" / "shrunk_mean.py", tmp_path)
    config = {
        "models": ["bias", "mine"],
        "own_models": {"mine": {"class": "shrunk_mean.py:ShrunkMean"}},
        "tuning_trials": 5,
        "experiments": ["beyond"],
    }
    snakemake(tmp_path, "tune", **config)
    trials = pd.read_csv(tmp_path / "reports" / "tuning.csv")
    assert trials.groupby(["task", "model"]).size().tolist() == [5, 5, 5]
    tuned = yaml.safe_load((tmp_path / "reports" / "tuned.yaml").read_text())
    snakemake(tmp_path, **config | tuned)
    results = measurements(tmp_path)
    assert set(results.model[results.experiment == "beyond"]) == {"bias", "mine"}
    strength = tuned["tuned"]["synthetic"]["rating"]["mine"]["strength"]
    (description,) = (tmp_path / "work/jobs/holdout").glob("synthetic-beyond-mine-*")
    assert f'"strength": {strength}' in description.read_text()


def test_jobs_that_need_the_same_fit_make_it_once(tmp_path):
    models = {"bucm": BUCM(topics=30, sweeps=10)}
    models["bucm-as-printed"] = BUCM(topics=30, sweeps=10, predict_by="theta")
    snakemake(tmp_path, models=list(models))
    results = pd.read_csv(tmp_path / "reports" / "results.csv", float_precision="round_trip")
    values = results[results.topics == 30].groupby(["model", "metric"]).value.agg(list)
    assert values["bucm", "fit_seconds"] == values["bucm-as-printed", "fit_seconds"]
    data = Synthetic(**TINY["synthetic"]).generate(0)
    for name, model in models.items():
        direct = evaluate(model, data, Holdout(repeats=2), name="synthetic")
        assert values[name, "rmse"] == direct.value[direct.metric == "rmse"].tolist()
    assert not (tmp_path / "work" / "shared").exists()


def test_a_timed_fit_races_its_rival_at_the_same_k(tmp_path):
    design = {"timing": {"topics": [3, 4]}, "sweep": {"topics": [2]}}
    snakemake(tmp_path, models=["bucm", "urp-gibbs"], experiments=["topics-sweep"], design=design)
    (description,) = (tmp_path / "work/jobs/holdout").glob("*-bucm-*")
    races = yaml.safe_load(description.read_text())["arguments"]["paths"]["races"].values()
    assert sorted(sorted((kind, values["topics"]) for _, kind, values in r) for r in races) == [
        [("gibbs:BUCM", k), ("gibbs:URP", k)] for k in (3, 4)
    ]
    times = pd.read_csv(tmp_path / "reports" / "results.csv").query("metric == 'fit_seconds'")
    assert (times.value > 0).sum() == 6


def test_the_reports_command_makes_it_again_from_anywhere(tmp_path):
    small().to_frame().to_csv(tmp_path / "my films.csv", index=False)
    snakemake(tmp_path, data="my films.csv", datasets=None, seed=3)
    before, page = measurements(tmp_path), (tmp_path / "reports" / "report.html").read_text()
    program, *words = shlex.split(html.unescape(page.split("<pre>")[1].split("</pre>")[0]))
    (tmp_path / "reports" / "results.csv").unlink()
    assert jobs_in(run([BIN / program, *words], cwd="/")) == {"report"}
    assert measurements(tmp_path).equals(before)
