"""Keeps an export from taking the place of the user's own data."""

import os
from pathlib import Path

from engine.base.errors import CoppiceError


def refuse_overwriting(source: Path | None, path: str | os.PathLike[str]) -> None:
    if source and source.exists() and os.path.exists(path) and source.samefile(path):
        raise CoppiceError(f"{source.name} is the file that the rows come from. Choose another name, so as to keep it.")
