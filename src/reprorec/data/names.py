"""What public data sets and data-frame exports call their columns."""

import re

_USER = "user|customer|cust|reviewer|member|person|visitor|client|account|reader"
_ITEM = (
    "item|movie|film|product|book|anime|business|song|track|artist|game|app|joke|article|recipe"
    "|beer|video|news|venue|place|course"
)
_ID = "(ids?|idx|index|no|number|key)?"

NAMES = {
    "user": (f"({_USER}){_ID}|uid|users", f"({_USER}|profile)name|u"),
    "item": (
        f"({_ITEM}){_ID}|iid|items|isbn(1[03])?|asin|sku",
        f"({_ITEM})(name|title)|parentasin|title|i",
    ),
    "rating": (
        f"({_ITEM}|user|review|star)?(ratings?|score)|stars?|(review)?overall",
        "value|vote|grade|rate|preference|r",
    ),
    "time": (
        "timestamps?|unix(review)?time|ts",
        "(review|rating|event)?(time|date|datetime)|(created|rated)(at|on)|t",
    ),
    "title": (f"({_ITEM})?(title|name)",),
    "prediction": ("predictions?|predicted(rating)?|pred|est|estimate",),
    "score": ("scores?",),
    "repeat": ("repeat",),
    "train_users": ("trainusers",),
    "given": ("given",),
}
"""For each role, patterns of simplified names. A later one counts only if no earlier one fits."""


def simplify(name: str) -> str:
    """A name without letter case, punctuation or a type suffix, as in `user_id:token`."""
    return re.sub(r":(token|float)\s*$|[\W_]", "", name.casefold())


def columns_for(role: str, header: list[str]) -> list[int]:
    """The positions of the names that best fit `role`."""
    simple = [simplify(name) for name in header]
    for pattern in NAMES[role]:
        if found := [place for place, name in enumerate(simple) if re.fullmatch(pattern, name)]:
            return found
    return []
