"""Runs the tests with every dependency at the lowest version that pyproject.toml allows.

The environment and a copy of the checkout go into FOLDER, and are used again next time. `.venv` is left alone.
"""

import argparse
import re
import shutil
import tomllib
import venv
from pathlib import Path

from scripts.run import ENVIRONMENT, PYTHON, ROOT, compile_kernels, copy_checkout, kernel_fingerprint, run

_FLOOR = re.compile(r"([\w.-]+)>=([\d.]+)")
_NOT_FOR_TESTS = re.compile(r"import-linter|mypy|pyinstaller|ruff|.*-stubs|types-.*")


def requirements() -> list[str]:
    """What Coppice needs to build and to run, pinned to its floors, and then the tests' own tools at any version."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    pins = []
    for requirement in (*settings["build-system"]["requires"], *settings["project"]["dependencies"]):
        if not (floor := _FLOOR.match(requirement)):
            raise SystemExit(f"{requirement} has no floor in pyproject.toml.")
        pins.append(f"{floor[1]}=={floor[2]}")
    tools = settings["project"]["optional-dependencies"]["dev"]
    return [*dict.fromkeys(pins), *(tool for tool in tools if not _NOT_FOR_TESTS.fullmatch(tool))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.floors", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="passed on to pytest")
    arguments = parser.parse_args()
    folder, wanted = arguments.folder.resolve(), requirements()
    stamp, python = folder / "kernels.stamp", folder / "environment" / PYTHON.relative_to(ENVIRONMENT)
    if folder.is_relative_to(ROOT) or (not python.exists() and any(folder.glob("*"))):
        raise SystemExit("Choose a new or empty folder outside the checkout.")
    if not python.exists():
        venv.create(folder / "environment", with_pip=True)
    run(python, "-m", "pip", "install", "-q", "--disable-pip-version-check", *wanted)

    built = " ".join([kernel_fingerprint(), *(pin for pin in wanted if pin.startswith("Cython"))])
    is_built = stamp.exists() and stamp.read_text() == built
    for path in list((folder / "coppice").rglob("*")):
        if path.is_file() and not (is_built and path.suffix in (".so", ".pyd")):
            path.unlink()
    copy = copy_checkout(folder)
    if not is_built:
        stamp.unlink(missing_ok=True)
        compile_kernels(python, copy)
        shutil.rmtree(copy / "build")
        stamp.write_text(built)
    run(python, "-m", "pytest", *(arguments.rest or ["-q", "-n", "2"]), folder=copy)


if __name__ == "__main__":
    main()
