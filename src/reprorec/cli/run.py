"""`reprorec run`: hand over to Snakemake, on the workflow that the package carries."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path

from reprorec.errors import ReprorecError
from reprorec.home import HOME


def _with_values(words: list[str], spellings: tuple[str, ...], value: str) -> list[str]:
    """Put `value` first among an option's values: a repeated option would replace the first."""
    for place, word in enumerate(words):
        option, equals, first = word.partition("=")
        if option in spellings:
            return [*words[:place], option, value, *[first] * bool(equals), *words[place + 1 :]]
    return [*words, spellings[0], value]


def snakemake_arguments(arguments: Namespace) -> list[str]:
    words, out = arguments.for_snakemake, arguments.out.resolve()
    if arguments.data:
        data = {"path": str(arguments.data.resolve())} | arguments.reading
        if "titles" in data:
            data["titles"] = str(Path(data["titles"]).resolve())
        words = _with_values(
            words, ("--config", "-C"), f"data={json.dumps(data, ensure_ascii=False)}"
        )
    elif arguments.reading:
        raise ReprorecError("the options on how to read ratings need --data FILE")
    if (out / "config.yaml").is_file() and out != HOME:
        words = _with_values(words, ("--configfile", "--configfiles"), str(out / "config.yaml"))
    on_cluster = any(word.partition("=")[0] in ("--profile", "--executor") for word in words)
    cores = arguments.cores or (None if on_cluster else "all")
    own = ["--snakefile", str(HOME / "Snakefile"), "--directory", str(out)]
    return [*(["--cores", cores] if cores else []), *own, *words]


def main(arguments: Namespace) -> None:
    os.execv(sys.executable, [sys.executable, "-Pm", "snakemake", *snakemake_arguments(arguments)])
