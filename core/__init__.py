"""Particella from Python. The names are listed in `__init__.pyi`, and each loads on first use."""

from types import FunctionType

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    found = _load(name)
    if isinstance(found, FunctionType):
        from particella.core.scripting import for_scripts  # the commands and the window do without it

        found = globals()[name] = for_scripts(found)
    return found
