import shlex

import pytest
import yaml
from helpers import command, run, snakemake

from reprorec import ReprorecError
from reprorec.home import HOME, PACKAGE
from reprorec.models.base import Size
from reprorec.models.registry import MODELS
from reprorec.workflow.config import build_model, load_config
from reprorec.workflow.config_file import read_config_file
from reprorec.workflow.design import DatasetDesign

EXAMPLE = f"{HOME}/examples/shrunk_mean.py"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sed": 1}, "unknown key 'sed'; did you mean 'seed'"),
        ({"models": ["bcum"]}, "models: unknown model 'bcum'; did you mean 'bucm'"),
        ({"datasets": "ml1m"}, "unknown data set 'ml1m'; did you mean 'ml-1m'"),
        ({"preset": "quik"}, "did you mean 'quick'"),
        ({"experiments": ["given_n"]}, "did you mean 'given-n'"),
        ({"settings": {"bucm": {"topcs": 3}}}, "settings.bucm: unknown key 'topcs'.*'topics'"),
        ({"settings": {"bucm": {"topics": 0}}}, "settings.bucm.topics: .*greater than 0"),
        ({"settings": {"lda": {"beta": -1}}}, "settings.lda.beta"),
        ({"settings": {"bucm": {"burn_in": 400}}}, r"settings.bucm: burn_in \(400\)"),
        ({"protocols": {"ml-1m": {"holdout": {"repeat": 2}}}}, "ml-1m.holdout: .*'repeats'"),
        (
            {"tuned": {"ml-1m": {"rating": {"pmf": {"penalty": 0}}}}},
            "tuned.ml-1m.rating.pmf.penalty",
        ),
        ({"data": "absent.csv"}, "there is no file .*absent.csv"),
        ({"own_data": {"ml-1m": {"path": EXAMPLE}}}, "'ml-1m' is built in"),
        ({"own_models": {"m": {"class": "lab.model:M"}}}, "such as lab/model.py:MyModel"),
        ({"own_models": {"m": {}}}, "either `class` or `predictions`"),
        ({"own_models": {"m": {"class": f"{EXAMPLE}:Shrunk"}}}, "did you mean 'ShrunkMean'"),
        (
            {"own_models": {"m": {"class": f"{EXAMPLE}:ShrunkMean", "settings": {"strenght": 1}}}},
            "own_models.m.settings: unknown key",
        ),
    ],
)
def test_a_fault_is_named_with_its_key(given, message):
    with pytest.raises(ReprorecError, match=message):
        load_config(given)


def test_a_typo_fails_in_one_line_before_any_job(tmp_path):
    output = snakemake(tmp_path, fails=True, models=["bcum"])
    assert output.splitlines()[-1] == "error: models: unknown model 'bcum'; did you mean 'bucm'?"
    assert "Traceback" not in output
    assert not (tmp_path / "work").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"seed: 1\nsettings:\n  lda: {}\n  lda: {}\n", "line 4: `lda` is set twice"),
        (b"own_data:\n    a: 1\n  b: 2\n", "line 3: "),
        ("data: café.csv".encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_fault_in_a_config_file_is_named(tmp_path, content, message):
    (tmp_path / "c.yaml").write_bytes(content)
    with pytest.raises(ReprorecError, match=f"c.yaml.*{message}"):
        read_config_file(tmp_path / "c.yaml")


def test_settings_that_snakemake_would_drop_are_refused(tmp_path):
    words = command(tmp_path)
    twice = [*words, "--config", "seed=1", "--config", "repeats=1"]
    assert "--config is given twice" in run(twice, fails=True)
    with (tmp_path / "test.yaml").open("a") as file:
        file.write("repeats: 1\n")
    assert "`repeats` is set twice" in run(words, fails=True)


def test_a_fault_that_shows_once_the_data_is_read_is_the_last_line(tmp_path):
    output = snakemake(tmp_path, fails=True, models=["ease"], experiments=["holdout"])
    assert output.splitlines()[-1].startswith("error: nothing to run")


def test_a_path_may_start_where_the_command_was_typed(tmp_path):
    (tmp_path / "films.csv").write_text("1,1,5\n")
    words = shlex.join(map(str, command(tmp_path / "out", "-n", data="films.csv", datasets=None)))
    assert "read films" in run(words, shell=True, cwd=tmp_path)


def test_an_input_among_the_outputs_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports" / "results.csv").touch()
    with pytest.raises(ReprorecError, match="overwrites"):
        load_config({"data": "reports/results.csv"})


def test_a_model_may_lie_in_a_package_and_have_a_set_but_no_infinite_default(tmp_path):
    (package := tmp_path / "some_lab").mkdir()
    (package / "__init__.py").write_text("TAGS = set('ecadbf')")
    (package / "m.py").write_text(
        "from . import TAGS\nimport some_lab, reprorec\n"
        "class M(reprorec.Model):\n    tags: set[str] = TAGS\n    cap: float = float('inf')"
    )
    model = {"class": f"{package}/m.py:M"}
    with pytest.raises(ReprorecError, match=r"settings\.cap"):
        load_config({"own_models": {"m": model}})
    config = load_config({"own_models": {"m": model | {"settings": {"cap": 1}}}})
    assert build_model(config, "m").model_dump(mode="json") == {"tags": list("abcdef"), "cap": 1}


def test_a_broken_model_file_is_named_with_its_line(tmp_path):
    (tmp_path / "m.py").write_text("x = 1\nimport no_such_library\n")
    with pytest.raises(ReprorecError, match=r"m.py, line 2: ModuleNotFoundError"):
        load_config({"own_models": {"m": {"class": f"{tmp_path}/m.py:M"}}})


def test_values_are_converted_from_how_yaml_and_the_command_line_give_them():
    text = f"settings: {{bucm: {{beta: 1e-3}}}}\nown_data: {{2024: {{path: '{EXAMPLE}'}}}}\n"
    config = load_config(yaml.safe_load(text + "datasets: [2024]\nown_models:\n"))
    assert build_model(config, "bucm").beta == 0.001
    assert config.datasets == ("2024",) == tuple(config.own_data)
    typed = {"bucm": {"topics": "7", "learn_priors": "true", "alpha": "null"}}
    config = load_config({"settings": typed, "seed": "3", "models": "bucm, lda"})
    model = build_model(config, "bucm", topics=30)
    assert (model.topics, model.learn_priors, model.alpha) == (7, True, None)
    assert (config.seed, config.models) == (3, ("bucm", "lda"))


def test_the_users_values_beat_the_presets():
    config = load_config({"preset": "quick", "repeats": 3})
    assert (config.repeats, build_model(config, "bucm").sweeps) == (3, config.max_steps)


def design(size, dataset="ml-1m", **given):
    sizes = dict.fromkeys(("given_n", "holdout"), size)
    planned = DatasetDesign(load_config(given), dataset, sizes, dict.fromkeys(sizes, 5))
    return planned.trials(), " ".join(planned.left_out)


@pytest.mark.parametrize(("preset", "side_repeats"), [("default", 1), ("quick", 1), ("full", 5)])
def test_every_model_runs_and_side_experiments_take_one_repeat(preset, side_repeats):
    trials, left_out = design(Size(6040, 3706, 800_000, 5), preset=preset)
    assert {planned.trial.model for planned in trials} >= set(MODELS)
    for planned in trials:
        side = planned.trial.experiment in ("topics-sweep", "ablation")
        assert planned.repeats == (side_repeats if side else 5)
    assert not left_out


def test_what_the_data_cannot_support_is_left_out_with_the_reason():
    trials, left_out = design(Size(200_000, 200_000, 10**6, 1))
    assert "ease is left out" in left_out
    assert "RMSE is left out" in left_out
    assert not [p for p in trials if p.trial.model == "ease" or "rating" in p.trial.tasks]


def test_the_starter_config_is_valid_with_every_line_uncommented(tmp_path, monkeypatch):
    lines = (PACKAGE / "cli" / "starter.yaml").read_text().splitlines()
    keys = [
        line.removeprefix("# ") for line in lines if line.lstrip("# ").split(" ")[0][-1:] == ":"
    ]
    for name in ("ratings.csv", "movies.csv", "predictions.csv"):
        (tmp_path / name).touch()
    example = (HOME / "examples" / "shrunk_mean.py").read_text()
    (tmp_path / "my_model.py").write_text(example.replace("ShrunkMean", "MyModel"))
    monkeypatch.chdir(tmp_path)
    config = load_config(yaml.safe_load("\n".join(keys)))
    assert set(config.own_models) == {"mine", "from-r"}
    assert config.own_data["films"].scale == (0.5, 5)
