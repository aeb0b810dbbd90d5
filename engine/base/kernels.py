"""Whether the inner loops were compiled."""

from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

_ENGINE = Path(__file__).resolve().parent.parent
SLOW_WARNING = (
    "Coppice was installed without a C compiler, so large tables take far longer. "
    "Install a compiler, then install Coppice again."
)


def uncompiled_kernels() -> list[str]:
    """The kernels that run as plain Python."""
    return [
        source.stem
        for source in sorted(_ENGINE.rglob("*_kernel.py"))
        if not any(source.with_suffix(suffix).exists() for suffix in EXTENSION_SUFFIXES)
    ]
