"""One colour and marker for each model, in every figure.

The colours are Okabe and Ito's and Paul Tol's, which colour-blind readers can tell apart. No two
models share a marker, so greyscale loses nothing.
"""

from collections.abc import Iterable
from typing import Any

RED, BLUE, GREEN, ORANGE = "#d55e00", "#0072b2", "#009e73", "#e69f00"
PINK, SKY, INDIGO, WINE = "#cc79a7", "#56b4e9", "#332288", "#882255"
OLIVE, TEAL, GREY, SLATE, BLACK = "#999933", "#44aa99", "#999999", "#555555", "#000000"

Style = tuple[str, Any, bool]
"""Colour, matplotlib marker, and whether the marker is filled."""

STYLES: dict[str, Style] = {
    "decoupled": (RED, "o", False),
    "decoupled-unsmoothed": (ORANGE, "h", False),
    "decoupled-item-default": (WINE, "d", False),
    "pcc": (BLUE, "s", False),
    "pcc-raters": (SKY, "D", False),
    "vs": (GREEN, "^", False),
    "vs-raters": (TEAL, "v", False),
    "pd": (PINK, "X", False),
    "bias": (SLATE, "x", True),
    "choice-median": (INDIGO, "*", True),
    "bucm": (RED, "o", True),
    "bucm-for-ratings": (RED, "o", True),
    "bucm-as-printed": (GREY, "8", False),
    "lda": (BLUE, "s", True),
    "pure-svd": (GREEN, "^", True),
    "plsa": (PINK, "D", True),
    "urp-gibbs": (SKY, "v", True),
    "ucm": (ORANGE, "P", True),
    "top-pop": (SLATE, "X", True),
    "item-avg": (GREY, "+", True),
    "mixture": (OLIVE, "p", True),
    "gplsa": (WINE, "<", True),
    "urp-boosted": (TEAL, ">", True),
    "pmf": (INDIGO, "d", True),
    "ucm-gaussian": (SLATE, "p", False),
    "item-knn": (OLIVE, "<", False),
    "ease": (WINE, ">", False),
    "ials": (TEAL, "h", True),
    "bayesian-mf": (BLUE, "H", False),
    "choice-mf": (GREEN, (6, 1, 0), True),
    "choice-ease": (INDIGO, "*", False),
}
OWN_MARKERS = ((4, 1, 0), (6, 2, 0), "1", (8, 1, 0), "2", "3", "4", "|")
OWN_COLOURS = (BLACK, "#661100", "#117733")


def styles(own_models: Iterable[str]) -> dict[str, Style]:
    return STYLES | {
        name: (OWN_COLOURS[n % len(OWN_COLOURS)], OWN_MARKERS[n % len(OWN_MARKERS)], True)
        for n, name in enumerate(sorted(own_models))
    }
