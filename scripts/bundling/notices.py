"""The licences of everything in the bundle, gathered from what was really put in."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from resources import FOLDER, SAMPLES

_TEXTS = Path(__file__).parent / "licences"
_LICENCE_FILE = re.compile(r"(^|/)(licen[cs]es/.+|(licen[cs]e|copying|notice)[^/]*)$", re.IGNORECASE)
_BILL_OF_MATERIALS = re.compile(r"\.dist-info/sboms/.+\.(cyclonedx|cdx)\.json$")
_PREFACE = """\
Coppice is distributed with the software below, each part under its own licence.

Qt and Qt for Python are used under the GNU Lesser General Public License, version 3, whose text is at the end. They
are unchanged, and are separate files in the PySide6 and shiboken6 folders, which you may replace. Their source code is
at https://download.qt.io/official_releases/ and the parts that Qt takes from others, such as ICU, are listed with their
licences at https://doc.qt.io/qt-6/licenses-used-in-qt.html

On Windows, pyreadstat's two compiled modules hold zlib (copyright Jean-loup Gailly and Mark Adler, Zlib licence) and
GNU libiconv (copyright the Free Software Foundation, GNU Lesser General Public License, version 2.1 or later). The
modules are separate files in the pyreadstat folder, which you may build again with another libiconv and replace. The
source code is at https://github.com/Roche/pyreadstat and https://www.gnu.org/software/libiconv/
"""


def write_notices(path: Path, sources: Iterable[str]) -> Path:
    """`sources` are the files that the bundle was made from."""
    files = {Path(source) for source in sources if source}
    samples = "\n".join(f"{sample.name}: {sample.credit}" for sample in SAMPLES.values())
    sections = [
        ("Sample tables", samples),
        ("Liberation Sans", _read(FOLDER / "fonts" / "LICENCE.txt")),
        (f"Python {sys.version.split()[0]}", _python_licence()),
        *_python_packages(files),
        *_debian_packages(files),
        *((text.stem, _read(text)) for text in sorted(_TEXTS.iterdir(), reverse=True)),
    ]
    body = "".join(f"\n\n{'=' * 80}\n{title}\n{'=' * 80}\n\n{text.strip()}" for title, text in sections)
    path.write_text(f"{_PREFACE}{body}\n", "utf-8")
    return path


def _python_licence() -> str:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return _read(next(path for folder in folders for path in folder.glob("LICENSE*.txt")))


def _python_packages(files: set[Path]) -> Iterator[tuple[str, str]]:
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        own = {Path(str(file.locate())): file.as_posix() for file in package.files or ()}
        if package.name != "coppice-desktop" and not files.isdisjoint(own):
            declared = package.metadata.get_all("License-Expression") or package.metadata.get_all("License") or []
            texts = [_read(path) for path, name in own.items() if _LICENCE_FILE.search(name) and ".py" not in name]
            yield f"{package.name} {package.version}", "\n\n".join(dict.fromkeys([*declared, *texts]))
            if crates := [it for path, name in own.items() if _BILL_OF_MATERIALS.search(name) for it in _crates(path)]:
                yield f"Rust crates in {package.name}, whose licences are at the end", "\n".join(crates)


def _crates(bill: Path) -> Iterator[str]:
    """A wheel's own licence says nothing of the crates that are compiled into it. Its CycloneDX file lists them."""
    for part in json.loads(_read(bill)).get("components", []):
        if part.get("purl", "").startswith("pkg:cargo/") and part.get("scope") != "excluded":
            licences = " AND ".join(it.get("expression") or it["license"]["id"] for it in part["licenses"])
            authors = part.get("author") or f"the authors of {part['name']}"
            yield f"{part['name']} {part['version']}: {licences}. Copyright {authors}."


def _debian_packages(files: set[Path]) -> Iterator[tuple[str, str]]:
    """The system's libraries, when the bundle is built on Debian or Ubuntu."""
    names = {
        f"*/{file.resolve().name}"
        for file in files
        if file.match("*.so*") and str(file).startswith(("/lib", "/usr/lib"))
    }
    if names and shutil.which("dpkg-query"):
        owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
        for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
            if (notice := Path("/usr/share/doc", package, "copyright")).exists():
                yield package, _read(notice)


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace").strip()
