"""The data that the benchmarks run on, and their shared command line."""

import argparse
from pathlib import Path

from reprorec import Ratings, Synthetic
from reprorec.data.catalogue import locate
from reprorec.data.public import read_public

LONG_TAIL = Synthetic(users=30_000, items=8_000, ratings=1_500_000, communities=12)
NAMES = ("ml-100k", "ml-1m", "generated")


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data-dir", type=Path, default=Path("data"))
    arguments.add_argument("--inputs", nargs="+", default=NAMES, choices=NAMES)
    return arguments


def read_inputs(arguments: argparse.Namespace) -> dict[str, Ratings]:
    inputs = {}
    for name in arguments.inputs:
        if name == "generated":
            inputs[name] = LONG_TAIL.generate(2011)
        elif files := locate(name, arguments.data_dir):
            inputs[name] = read_public(name, files)
        else:
            print(f"{name} is not in {arguments.data_dir}: left out")
    return inputs


def print_row(*cells: object, header: bool = False) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))
