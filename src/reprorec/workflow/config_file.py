"""Reading a config file, with errors that name its line."""

from pathlib import Path
from typing import Any

import yaml

from reprorec.errors import ReprorecError


class _Loader(yaml.CSafeLoader):
    """PyYAML keeps the last of two equal keys, and so would drop settings without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"`{key.value}` is set twice; join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_config_file(path: Path) -> Any:
    try:
        data = path.read_bytes()
        # JSON is YAML but for its tabs.
        return yaml.load(data.replace(b"\t", b" ") if path.suffix == ".json" else data, _Loader)
    except OSError as error:
        raise ReprorecError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ReprorecError(f"{path}{line}: {error.problem}") from None
    except yaml.YAMLError:
        raise ReprorecError(f"{path} is not UTF-8 text; save it as that") from None
