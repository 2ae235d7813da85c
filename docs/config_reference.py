"""Write config.md from the classes that validate the config. `make docs` runs this."""

import ast
import inspect
import json
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from reprorec.data.catalogue import NetflixSample
from reprorec.data.synthetic import Synthetic
from reprorec.evaluation.protocols import GivenN, Holdout
from reprorec.models.base import Range
from reprorec.models.lookup import find_class
from reprorec.models.registry import MODELS
from reprorec.report.manifest import Ablation, Margins
from reprorec.settings import Settings
from reprorec.workflow.schema import Config, Design, OwnDataset, OwnModel, Protocols, Sweep

HEAD = """<!-- Written by `make docs` from the classes that validate the config. -->
# Config reference

Values come from [config.yaml](../config.yaml), then the preset, then `--configfile FILE`, then
`--config key=value`. Mappings merge and lists replace. An unknown key or name fails before any
job starts. A relative path starts at the working directory or, if it is not there, where the
command was typed. A blank default is in config.yaml, or the key is required.
"""
SECTIONS: dict[str, type[Settings]] = {
    "Top level": Config,
    "`own_data.NAME`": OwnDataset,
    "`own_models.NAME`": OwnModel,
    "`protocols.NAME`": Protocols,
    "`given_n`": GivenN,
    "`holdout`": Holdout,
    "`synthetic`": Synthetic,
    "`netflix_sample`": NetflixSample,
    "`design`": Design,
    "`design.sweep`, `design.timing`": Sweep,
    "`design.ablations.NAME`": Ablation,
    "`claims`": Margins,
}


def _code(value: Any) -> str:
    return f"`{json.dumps({} if isinstance(value, Settings) else to_jsonable_python(value))}`"


def _docstring(settings: type[Settings], name: str) -> str:
    """pydantic can read these too, but every job would pay for it at its start."""
    for owner in settings.__mro__[: settings.__mro__.index(Settings)]:
        for field, after in pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
            is_it = isinstance(field, ast.AnnAssign) and field.target.id == name
            if is_it and isinstance(after, ast.Expr):
                return after.value.value
    raise ValueError(f"{settings.__name__}.{name} has no docstring")


def _table(settings: type[Settings]) -> list[str]:
    rows = ["| Key | Default | Meaning |", "|---|---|---|"]
    for name, field in settings.model_fields.items():
        default = "" if field.is_required() else _code(field.default)
        meaning = " ".join(_docstring(settings, name).split()).replace("|", r"\|")
        if space := getattr(settings, "search", {}).get(name):
            span = f"{space.low:g} to {space.high:g}" if isinstance(space, Range) else _code(space)
            meaning += f" Tuned over {span}."
        rows.append(f"| `{field.alias or name}` | {default} | {meaning} |")
    return [*rows, ""] if settings.model_fields else []


def page() -> str:
    lines = [HEAD]
    for title, settings in SECTIONS.items():
        lines += [f"## {title}\n", *_table(settings)]
    lines.append(
        "## Models\n\nThese are the keys of `settings.MODEL`, and each class's arguments.\n"
    )
    for target in dict.fromkeys(entry.target for entry in MODELS.values()):
        model = find_class(target)
        names = [
            f"`{name}`" + (f" ({_code(entry.settings)})" if entry.settings else "")
            for name, entry in MODELS.items()
            if entry.target == target
        ]
        summary = " ".join(str(model.__doc__).split("\n\n")[0].split())
        lines += [
            f"### {model.__name__}\n\n{summary} Runs as {', '.join(names)}.\n",
            *_table(model),
        ]
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("config.md").write_text(page())
