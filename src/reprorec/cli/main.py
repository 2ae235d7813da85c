"""The command's arguments. Each command imports what it needs, so that `--help` is quick."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from reprorec.errors import ReprorecError

EXAMPLES = """examples:
  reprorec run                                    reproduce both papers here
  reprorec run --data ratings.csv --out study     run both protocols on your ratings
  reprorec run --config preset=quick              try everything in two minutes
  reprorec inspect ratings.csv                    see how a file is read
  reprorec recommend ratings.csv --user 42        a user's top items"""


def _column(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how to read the ratings (usually found by itself)")
    for role in ("user", "item", "rating", "time"):
        group.add_argument(
            f"--{role}-column",
            dest=f"read_{role}",
            type=_column,
            metavar="C",
            help=f"the {role} column's name, or its position from 1",
        )
    group.add_argument(
        "--scale",
        dest="read_scale",
        nargs=2,
        type=float,
        metavar=("LOW", "HIGH"),
        help="valid ratings",
    )
    group.add_argument("--encoding", dest="read_encoding", metavar="E", help="default: utf-8")
    group.add_argument("--titles", dest="read_titles", metavar="FILE", help="item ids and titles")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="reprorec",
        description="Reproduce two collaborative-filtering papers, on their data or on yours.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, epilog=epilog, allow_abbrev=False
        )

    run = command(
        "run",
        "run the experiments and write DIR/reports/report.html",
        "Other arguments go to Snakemake: a target (tune, export_splits, export_results, or a "
        "figure's path), --profile DIR, --dry-run. DIR/config.yaml is read if it is there.",
    )
    run.add_argument(
        "--data", type=Path, metavar="FILE", help="your ratings, instead of the papers'"
    )
    run.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="default: here")
    run.add_argument("--cores", metavar="N", help="default: all")
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    run.add_argument("--config", "-C", **several, metavar="KEY=VALUE", help="such as preset=quick")
    run.add_argument(
        "--configfile", "--configfiles", **several, type=Path, metavar="FILE", help="YAML settings"
    )
    _add_reading_options(run)

    init = command("init", "write a commented config, and cluster profiles to edit")
    init.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR")

    inspect = command("inspect", "show how a file of ratings is read")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("--json", action="store_true", help="print only JSON")
    _add_reading_options(inspect)

    recommend = command("recommend", "print a user's top items")
    recommend.add_argument("file", type=Path, metavar="FILE", help="ratings, or a saved .npz model")
    who = recommend.add_mutually_exclusive_group(required=True)
    who.add_argument("--user", metavar="ID", help="a user of the ratings")
    who.add_argument("--rate", **several, metavar="ITEM=RATING", help="a new user's ratings")
    recommend.add_argument("-n", type=int, default=10, help="how many items (default: 10)")
    recommend.add_argument("--model", metavar="NAME", help="the model to fit (default: bucm)")
    recommend.add_argument("--seed", type=int, default=0, help="default: 0")
    recommend.add_argument("--save", type=Path, metavar="FILE.npz", help="keep the fitted model")
    _add_reading_options(recommend)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    parser = _parser()
    arguments, arguments_left = parser.parse_known_args(argv)
    if arguments_left and arguments.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(arguments_left)}")
    arguments.for_snakemake = arguments_left
    arguments.reading = {
        key.removeprefix("read_"): value
        for key, value in vars(arguments).items()
        if key.startswith("read_") and value is not None
    }
    try:
        import_module(f"reprorec.cli.{arguments.command}").main(arguments)
    except (ReprorecError, OSError) as error:
        sys.exit(f"error: {error}")
