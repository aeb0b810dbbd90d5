"""Refusing work that can't fit, before the system ends the program for it."""

import ctypes
import platform

import psutil

from engine.base.errors import CoppiceError

_ALWAYS_FITS = 100_000_000
_WORTH_GIVING_BACK = 1_500_000_000


def give_back_memory() -> None:
    """glibc keeps what threads have freed, gigabytes after a large model, and the system counts that as in use."""
    if psutil.Process().memory_info().rss > _WORTH_GIVING_BACK and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def require_memory(n_bytes: float, advice: str) -> None:
    """`advice` is a sentence that says what to reduce."""
    if n_bytes <= _ALWAYS_FITS or n_bytes <= psutil.virtual_memory().available:
        return
    give_back_memory()
    if n_bytes > (free := psutil.virtual_memory().available):
        raise CoppiceError(
            f"This needs about {n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {advice}"
        )
