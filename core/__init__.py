"""Particella from Python. Names load on first use, which keeps the command line quick to start."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from particella.core.errors import ParticellaError as ParticellaError

_HOMES = {
    "ParticellaError": "errors",
    "Score": "score",
    "read": "formats",
    "Recipe": "reduction.recipe",
    "Reduction": "reduction.reduce",
    "reduce": "reduction.reduce",
    "Project": "project",
    "open_project": "project",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
