"""`reprorec inspect`: how a file is read."""

import json
from argparse import Namespace

from reprorec.data.reader import describe


def main(arguments: Namespace) -> None:
    found = describe(arguments.file, **arguments.reading)
    if arguments.json:
        print(json.dumps(found))
        return
    width = max(map(len, found))
    for key, value in found.items():
        one_a_line = key in ("notes", "first_rows")
        lines = [
            json.dumps(part, ensure_ascii=False) for part in (value if one_a_line else [value])
        ]
        for number, line in enumerate(lines):
            print(f"{'' if number else key.replace('_', ' '):{width}}  {line}")
