"""`reprorec init`: a folder to start a study from."""

import shlex
from argparse import Namespace
from pathlib import Path

from reprorec.errors import ReprorecError
from reprorec.home import HOME


def main(arguments: Namespace) -> None:
    folder = arguments.folder
    sources = {folder / "config.yaml": Path(__file__).with_name("starter.yaml")} | {
        folder / "profiles" / name / "config.yaml": HOME / "profiles" / name / "config.yaml"
        for name in ("slurm", "generic")
    }
    for target in sources:
        if target.exists():
            raise ReprorecError(f"{target} is already there; move it, or choose another folder")
    for target, source in sources.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes())
    print(f"Edit {folder / 'config.yaml'}, then: reprorec run --out {shlex.quote(str(folder))}")
