"""`reprorec run`: hand over to Snakemake, on the workflow that the package carries."""

import json
import os
import re
import sys
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

from snakemake import cli as snakemake

from reprorec.errors import ReprorecError
from reprorec.home import HOME
from reprorec.workflow.config_file import read_config_file


def _settings(arguments: Namespace) -> list[str]:
    for setting in arguments.config:
        if not re.match(r"[\w-]+=", setting):
            raise ReprorecError(
                f"--config takes KEY=VALUE, not {setting!r}. Put a target before --config, "
                "and nest keys as in 'settings={bucm: {sweeps: 50}}'"
            )
    if not arguments.data:
        if arguments.reading:
            raise ReprorecError("the options on how to read ratings need --data FILE")
        return arguments.config
    data = {"path": str(arguments.data.resolve())} | arguments.reading
    if "titles" in data:
        data["titles"] = str(Path(data["titles"]).resolve())
    return [f"data={json.dumps(data, ensure_ascii=False)}", *arguments.config]


def _config_files(arguments: Namespace) -> list[str]:
    out = arguments.out.resolve()
    own = [out / "config.yaml"] if (out / "config.yaml").is_file() and out != HOME else []
    files = [*own, *arguments.configfile]
    for file in files:
        read_config_file(file)  # Snakemake's own errors name neither file nor line.
    return list(map(str, files))


def _parsed(words: list[str]) -> Namespace:
    def refuse(message: str) -> NoReturn:
        raise ReprorecError(f"{message}. Give a setting as --config KEY=VALUE; see run --help")

    parser = snakemake.get_argument_parser()
    parser.error = refuse  # Its own prints pages of usage.
    parsed = parser.parse_args(words)
    for target in parsed.targets or ():
        if not re.fullmatch(r"\w+|(reports|work)/.+", target):
            raise ReprorecError(
                f"{target!r} is no target. Ratings go after --data, and the path of a figure or "
                "a table starts at reports/, whatever --out is"
            )
    return parsed


def main(arguments: Namespace) -> None:
    lists = {"--configfile": _config_files(arguments), "--config": _settings(arguments)}
    words = [word for option, values in lists.items() if values for word in (option, *values)]
    words += ["--snakefile", str(HOME / "Snakefile"), "--directory", str(arguments.out.resolve())]
    theirs = _parsed(arguments.for_snakemake)
    if arguments.cores or not (theirs.profile or theirs.executor):
        words += ["--cores", arguments.cores or "all"]
    os.environ["PWD"] = str(Path.cwd())
    sys.argv = ["snakemake", *words, *arguments.for_snakemake]
    snakemake.main()
