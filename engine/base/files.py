"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.base.errors import CoppiceError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft path with the same extension, which takes the place of `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".coppice-{secrets.token_hex(6)}{target.suffix}")
    try:
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.is_file():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        cause = "its folder does not exist" if not target.parent.is_dir() else (error.strerror or str(error)).lower()
        raise CoppiceError(f"Can't write {target.name}: {cause}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
