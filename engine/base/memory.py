"""Refusing work that can't fit, before the system ends the program for it."""

import psutil

from engine.base.errors import CoppiceError

_ALWAYS_FITS = 100_000_000


def require_memory(n_bytes: float, advice: str) -> None:
    """`advice` is a sentence that says what to reduce."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := psutil.virtual_memory().available):
        raise CoppiceError(
            f"This needs about {n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {advice}"
        )
