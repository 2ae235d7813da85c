"""The docs' examples run, and what is generated is up to date."""

import re
import runpy
import shlex
import shutil

import pytest
import yaml
from helpers import BIN, measurements, run, small

from reprorec import Holdout, read_ratings
from reprorec.home import HOME

DOCS = HOME / "docs"
FEW = {"models": ["bias"], "repeats": 1, "tuning_trials": 2, "fetch": "none"}


def blocks(page, language):
    found = re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert found
    return found


@pytest.fixture(autouse=True)
def files_that_the_docs_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = small().to_frame().rename(columns={"user": "userId", "item": "movieId"})
    frame.assign(timestamp=frame.index % 97).to_csv("ratings.csv", index=False)
    frame[frame.index % 5 > 0].to_csv("train.csv", index=False)
    frame[::5].to_csv("test.csv", index=False)
    (tmp_path / "movies.csv").write_text("movieId,title\n1,One\n")
    shutil.copy(HOME / "examples" / "shrunk_mean.py", tmp_path)
    data = read_ratings("ratings.csv")
    test = Holdout.parts(data, Holdout().draw(data, 0, "ratings", 0))[1].to_frame()
    test[["user", "item"]].assign(prediction=3).to_csv("predictions.csv", index=False)


@pytest.mark.parametrize("code", blocks("api.md", "python"), ids=["fit", "evaluate"])
def test_python_examples(code):
    exec(code, {})


@pytest.mark.parametrize("page", ["own-data.md", "own-model.md"])
def test_config_examples(page, tmp_path):
    config = {}
    for block in map(yaml.safe_load, blocks(page, "yaml")):
        config |= block | {"own_models": config.get("own_models", {}) | block.get("own_models", {})}
    models = ["bias", *config["own_models"]]
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config | FEW | {"models": models}))
    run([BIN / "reprorec", "run"])
    results = measurements(tmp_path)
    assert set(results.model) == set(models)
    assert set(results.dataset) == set(config.get("own_data", ["ratings"]))


@pytest.mark.slow
def test_shell_examples(tmp_path):
    (tmp_path / "study").mkdir()
    for folder in (tmp_path, tmp_path / "study"):
        (folder / "config.yaml").write_text(yaml.safe_dump(FEW))
    for line in "".join(blocks("own-data.md", "sh") + blocks("own-model.md", "sh")).splitlines():
        program, *words = shlex.split(line)
        run([BIN / program, *words])
    results = measurements(tmp_path / "study")
    assert "mae" in set(results.metric[results.experiment == "beyond"])
    for name in (
        "holdout/repeat-0/test",
        "given-n/repeat-0/users-12/given-5",
        "users/given-n/bias",
    ):
        assert (tmp_path / "exports" / "ratings" / f"{name}.csv").exists()


def test_the_config_reference_is_current():
    assert (DOCS / "config.md").read_text() == runpy.run_path(DOCS / "config_reference.py")[
        "page"
    ]()


def test_links_lead_somewhere():
    for page in (HOME / "README.md", *DOCS.glob("*.md")):
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)
