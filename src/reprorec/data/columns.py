"""Which column of a table holds what."""

from reprorec.data.names import columns_for, simplify
from reprorec.data.own import ReadOptions
from reprorec.data.table import Table
from reprorec.errors import ReprorecError

ROLES = ("user", "item", "rating", "time")
MAX_UNNAMED = 8
"""A wider table without a header is more likely a users x items matrix than a list of ratings."""


def chosen_names(options: ReadOptions) -> list[str]:
    choices = [getattr(options, role) for role in ROLES]
    return [choice for choice in choices if isinstance(choice, str) and not choice.isdecimal()]


def find_columns(table: Table, options: ReadOptions) -> dict[str, int]:
    """The position, from 0, of the user, the item and, if there are any, the rating and time."""
    choices = {role: getattr(options, role) for role in ROLES}
    found: dict[str, int] = {}
    for role, choice in choices.items():
        if choice is None or (choice in (0, "0") and role in ("rating", "time")):
            continue
        column = _chosen(table, role, choice)
        if column in found.values():
            raise _error(table, f"`{role}` and another option both pick {table.label(column)}")
        found[role] = column

    width = table.cells.shape[1]
    if table.header is None and width > MAX_UNNAMED and not found:
        raise ReprorecError(
            f"{table.name} has {width} columns and no header; write one rating a row, "
            "or set `user`, `item` and `rating` to column numbers"
        )
    for place, role in enumerate(ROLES):
        if choices[role] is not None:
            continue
        if table.header is not None:
            if (named := named_column(table, role, set(found.values()))) is not None:
                found[role] = named
        elif role == "time" and found.get("rating") != 2:
            continue
        elif place < width and place not in found.values():
            found[role] = place

    missing = [role for role in ("user", "item") if role not in found]
    unused = [n for n in range(width) if n not in found.values() and not _is_index(table, n)]
    if "rating" not in found and choices["rating"] is None and len(unused) > len(missing):
        missing.append("rating")
    if missing:
        keys = " and ".join(f"`{role}`" for role in missing)
        clicks = " (`rating` to 0 for clicks)" if "rating" in missing else ""
        flag = f", on the command line as --{missing[0]}-column"
        raise _error(table, f"set {keys} to a column's name or number{clicks}{flag}")
    return found


def named_column(table: Table, role: str, taken: set[int]) -> int | None:
    """The one column, apart from those `taken`, whose name fits `role`; None if none does."""
    header = ["" if n in taken else name for n, name in enumerate(table.header or [])]
    found = columns_for(role, header)
    if len(found) > 1:
        rivals = " or ".join(map(table.label, found))
        raise _error(table, f"the {role} could be {rivals}; set `{role}` to one, or drop the other")
    return found[0] if found else None


def _chosen(table: Table, role: str, choice: int | str) -> int:
    header = table.header or []
    if isinstance(choice, str):
        found = [n for n, name in enumerate(header) if name == choice]
        found = found or [n for n, name in enumerate(header) if simplify(name) == simplify(choice)]
        if len(found) == 1:
            return found[0]
        if not choice.isdecimal():
            raise _error(table, f"`{role}`: {len(found) or 'no'} columns are named {choice!r}")
    if not 1 <= int(choice) <= table.cells.shape[1]:
        raise _error(table, f"`{role}`: there is no column {choice}; they count from 1")
    return int(choice) - 1


def _is_index(table: Table, column: int) -> bool:
    """Whether this is a data frame's row number, or a column with no name."""
    return bool(table.header and simplify(table.header[column]) in ("", "unnamed0", "index"))


def _error(table: Table, message: str) -> ReprorecError:
    if table.header is None:
        return ReprorecError(
            f"{table.name}: {message}. It has {table.cells.shape[1]} columns and no header"
        )
    listed = ", ".join(map(repr, table.header[:20])) + (", ..." if table.header[20:] else "")
    return ReprorecError(f"{table.name}: {message}. Its columns are {listed}")
