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


def fits(n_bytes: float) -> bool:
    return n_bytes <= _ALWAYS_FITS or n_bytes <= psutil.virtual_memory().available


def require_memory(n_bytes: float, advice: str) -> None:
    """`advice` is a sentence that says what to reduce."""
    if fits(n_bytes):
        return
    give_back_memory()
    if n_bytes > (free := psutil.virtual_memory().available):
        digits = next((it for it in (1, 2) if round(n_bytes / 1e9, it) > round(free / 1e9, it)), 3)
        needed, left = (f"{it / 1e9:,.{digits}f} GB" for it in (n_bytes, free))
        raise CoppiceError(f"This needs about {needed} of memory, and {left} is free. {advice}")
