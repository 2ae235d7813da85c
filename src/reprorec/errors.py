"""The error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReprorecError(ValueError):
    """A fault in a file, setting or model. The message names the cause and the remedy."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is no valid `kind`, and which valid one is nearest."""
    names = {one.casefold(): one for one in valid}
    nearest = get_close_matches(str(name).casefold(), names, n=1, cutoff=0)
    hint = f"; did you mean {names[nearest[0]]!r}?" if nearest else ""
    return f"unknown {kind} {name!r}{hint}"
