import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from helpers import BIN, measurements, run, small

from reprorec import ItemAvg, read_ratings
from reprorec.cli.main import main
from reprorec.home import HOME


@pytest.fixture
def ratings(tmp_path):
    small().to_frame().to_csv(tmp_path / "my: ratings #1.csv", index=False)
    return str(tmp_path / "my: ratings #1.csv")


def test_help_loads_no_heavy_library():
    output = run([sys.executable, "-X", "importtime", BIN / "reprorec", "--help"])
    assert "reprorec run --data" in output
    assert not any(f"| {name}" in output for name in ("numpy", "pydantic", "snakemake"))


def test_inspect(ratings, capsys):
    main(["inspect", ratings, "--json"])
    found = json.loads(capsys.readouterr().out)
    assert [found[key] for key in ("users", "items", "ratings")] == [60, 40, 1200]
    assert found["levels"] == [1, 2, 3, 4, 5]
    assert found["mean"] == pytest.approx(pd.read_csv(ratings).rating.mean())
    main(["inspect", ratings, "--user-column", "2", "--item-column", "user"])
    assert capsys.readouterr().out.split()[:2] == ["users", "40"]


def test_recommend_fits_saves_and_loads(ratings, tmp_path, capsys):
    model, saved = ItemAvg().fit(read_ratings(ratings)), str(tmp_path / "model.npz")
    main(["recommend", ratings, "--user", "7", "-n", "3", "--model", "item-avg", "--save", saved])
    assert capsys.readouterr().out.split() == model.recommend("7", 3)
    main(["recommend", saved, "--rate", "1=5", "--rate", "2=1.5"])
    assert capsys.readouterr().out.split() == model.recommend(ratings={"1": 5, "2": 1.5})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["inspect", "absent.csv"], "absent.csv"),
        (["inspect", "{}", "--scale", "1", "3"], "line"),
        (["recommend", "{}", "--user", "nobody"], "has no user 'nobody'"),
        (["recommend", "{}", "--user", "1", "--model", "bcum"], "did you mean 'bucm'"),
        (["recommend", "{}", "--rate", "5"], "ITEM=RATING"),
        (["recommend", "{}", "--user", "1", "--model", "BUCM"], "did you mean 'bucm'"),
        (["run", "--config", "settings.bucm.sweeps=5"], "nest keys"),
        (["run", "--config", "seed=1", "tune"], "target before --config"),
        (["run", "--preset", "quick"], "--preset.*--config KEY=VALUE"),
        (["run", "{}"], "Ratings go after --data"),
        (["run", "--configfile", "absent.yaml"], "absent.yaml: No such file"),
        (["run", "--encoding", "latin-1"], "need --data"),
    ],
)
def test_an_error_is_one_line(ratings, words, message):
    with pytest.raises(SystemExit, match=f"^error: .*{message}.*$"):
        main([word.format(ratings) for word in words])


def test_init_then_run(ratings, tmp_path):
    study = tmp_path / "my study"
    main(["init", str(study)])
    with pytest.raises(SystemExit, match="already there"):
        main(["init", str(study)])
    with (study / "config.yaml").open("a") as config:
        config.write("models: [pcc, item-avg]\nrepeats: 4\n")
    words = [
        "run",
        "--data",
        ratings,
        "--out",
        "my study",
        "--item-column",
        "2",
        "--config",
        "repeats=1",
        "--config",
        "fetch=none",
    ]
    run([BIN / "reprorec", *words], cwd=tmp_path)
    results = measurements(study)
    assert set(zip(results.model, results.repeat, strict=True)) == {("pcc", "0"), ("item-avg", "0")}
    assert set(results.dataset) == {"my: ratings #1"}
    assert (study / "reports" / "report.html").exists()


@pytest.mark.slow
def test_the_wheel_carries_the_workflow(ratings, tmp_path):
    run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, HOME])
    site = tmp_path / "site packages"
    install = [
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--target",
        site,
        *tmp_path.glob("*.whl"),
    ]
    run([sys.executable, "-m", *install])
    before = set(site.rglob("*"))
    env = os.environ | {"PYTHONPATH": str(site)}
    where = subprocess.check_output(
        [sys.executable, "-c", "import reprorec.home as h; print(h.HOME)"], env=env
    )
    assert where.decode().startswith(str(site))
    words = ["run", "--data", ratings, "--config", "preset=quick", "models=[pcc,bucm]"]
    run([sys.executable, site / "bin" / "reprorec", *words], cwd=tmp_path, env=env)
    assert set(measurements(tmp_path).model) >= {"pcc", "bucm"}
    assert (site / "reprorec" / "py.typed").exists()
    assert set(site.rglob("*")) == before
