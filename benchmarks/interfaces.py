"""Each model through Python and the command line, and each stage through the workflow."""

import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.inputs import parser, print_row, read_inputs
from benchmarks.peers import timed
from reprorec import Ratings, Synthetic, read_ratings
from reprorec.models.lookup import find_class
from reprorec.models.registry import MODELS
from reprorec.storage import read_json

COMMAND = Path(sys.executable).with_name("reprorec")
PAIRS = 10_000


def command_seconds(*words: object) -> float:
    arguments = [COMMAND, *map(str, words)]
    return timed(lambda: subprocess.run(arguments, check=True, capture_output=True))[0]


def stage_usage(folder: Path) -> pd.DataFrame:
    """The time and memory of each job of the run in `folder`."""
    summaries = folder.glob("work/*/*.json")
    return pd.DataFrame([read_json(path)["usage"] for path in summaries])


def time_models(name: str, ratings: Ratings, file: Path) -> None:
    pairs = ratings.to_frame().sample(PAIRS, random_state=0)
    user, warm_up = ratings.user_ids[0], Synthetic().generate(0)
    for label, entry in {
        entry.target: (n, entry) for n, entry in reversed(MODELS.items())
    }.values():
        model = find_class(entry.target)(**entry.settings)
        model.fit(warm_up).recommend("1")
        fit, fitted = timed(partial(model.fit, ratings))
        predict = "none"
        if hasattr(fitted.fitted, "predict"):
            predict = f"{timed(partial(fitted.predict, pairs.user, pairs.item))[0]:.3f}"
        fitted.recommend(ratings.user_ids[1])
        recommend = timed(partial(fitted.recommend, user))[0]
        fitted.save(file.with_name("model.npz"))
        saved = command_seconds("recommend", file.with_name("model.npz"), "--user", user)
        print_row(label, name, f"{fit:.2f}", predict, f"{recommend * 1e3:.1f}", f"{saved:.2f}")


def time_stages(name: str, file: Path) -> None:
    out = file.with_name(f"run-{name}")
    run = ("run", "--data", file, "--out", out, "--config", "preset=quick")
    text_ids = dict.fromkeys(("user", "item"), str)
    seconds = Counter[str]()
    for label, work in {
        "pandas.read_csv": partial(pd.read_csv, file, dtype=text_ids),
        "read_ratings": partial(read_ratings, file),
    }.items():
        seconds[label] = min(timed(work)[0] for _ in range(3))
    seconds["reprorec --help"] = command_seconds("--help")
    seconds["reprorec inspect"] = command_seconds("inspect", file)
    seconds["reprorec recommend, fitting BUCM"] = command_seconds("recommend", file, "--user", 1)
    seconds["reprorec run, quick preset"] = command_seconds(*run)
    for stage, total in stage_usage(out).groupby("stage").seconds.sum().items():
        seconds[f"its {stage} jobs, summed"] = total
    seconds["reprorec run, with nothing to do"] = command_seconds(*run)
    for label, value in seconds.items():
        print_row(label, name, f"{value:.2f}")


def main() -> None:
    inputs = read_inputs(parser(__doc__).parse_args())
    with TemporaryDirectory() as folder:
        files = {name: Path(folder, f"{name}.csv") for name in inputs}
        columns = "Fit (s)", f"{PAIRS:,} predictions (s)", "Top 10 (ms)", "The same by command (s)"
        print_row("Model", "Input", *columns, header=True)
        for name, ratings in inputs.items():
            ratings.to_frame().to_csv(files[name], index=False)
            time_models(name, ratings, files[name])
        print()
        print_row("Step", "Input", "Seconds", header=True)
        for name, file in files.items():
            time_stages(name, file)


if __name__ == "__main__":
    main()
