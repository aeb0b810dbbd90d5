"""Builds the bundle from build.spec, runs its selftest, and packs it for a colleague."""

import argparse
import platform
import shutil
import sys
import tempfile
from pathlib import Path

from engine import __version__
from scripts.run import ROOT, run

MOST_MEGABYTES_ON_LINUX = 360
# The folder to hand over, the program in it that prints, the system's name, and the type of archive.
LAYOUTS = {
    "linux": ("Coppice", "Coppice", "linux", "gztar"),
    "win32": ("Coppice", "coppice-cli.exe", "windows", "zip"),
    "darwin": ("Coppice.app", "Contents/MacOS/Coppice", "macos", "gztar"),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/run.py bundle", description=__doc__)
    parser.add_argument("--into", type=Path, default=ROOT / "dist", metavar="FOLDER", help="by default dist")
    parser.add_argument("--no-archive", action="store_true", help="stop after the selftest")
    arguments = parser.parse_args()
    dist, (folder, program, system, archive_type) = arguments.into.absolute(), LAYOUTS[sys.platform]
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", "--distpath", dist, "build.spec")

    megabytes = sum(path.lstat().st_size for path in (dist / folder).rglob("*")) / 1e6
    print(f"{dist / folder}: {megabytes:.0f} MB", flush=True)
    if sys.platform == "linux" and megabytes > MOST_MEGABYTES_ON_LINUX:
        raise SystemExit(f"The bundle must not exceed {MOST_MEGABYTES_ON_LINUX} MB.")
    with tempfile.TemporaryDirectory() as elsewhere:
        run(dist / folder / program, "selftest", folder=Path(elsewhere))
    if not arguments.no_archive:
        name = f"Coppice-{__version__}-{system}-{platform.machine().lower()}"
        print(shutil.make_archive(str(dist / name), archive_type, dist, folder))


if __name__ == "__main__":
    main()
