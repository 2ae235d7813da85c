"""Reproducible collaborative filtering. `__init__.pyi` lists the public names."""

from importlib import import_module
from typing import Any

from reprorec.sources import public_names

__all__ = list(public_names())


def __getattr__(name: str) -> Any:
    # On first use, so that the command line and each job load only what they need.
    if name not in __all__:
        raise AttributeError(f"module 'reprorec' has no attribute {name!r}")
    return getattr(import_module(public_names()[name]), name)


def __dir__() -> list[str]:
    return __all__
