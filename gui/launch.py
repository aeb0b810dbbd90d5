"""Starts Coppice's window, or one of its subcommands."""

import sys
from pathlib import Path

from engine import cli


def _open_window(path: Path | None) -> int:
    from gui import app

    return app.run(path)


def _selftest() -> int:
    from gui import selftest

    return selftest.run()


def main() -> int:
    return cli.main(sys.argv[1:], _open_window, _selftest)
