"""Coppice without its window. What is named here is public and stays compatible; the rest of the package is not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.base.errors import CoppiceError

if TYPE_CHECKING:
    from engine.api import combine, load, read_table, train

__all__ = ["CoppiceError", "combine", "load", "read_table", "train"]
__version__ = "0.1.0"

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """pandas loads at the first use, so that the window can show before it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("engine.api"), name)

    def __dir__() -> list[str]:
        return __all__
