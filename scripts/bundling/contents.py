"""What goes into the bundle, and what stays out."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path, PurePath

from PyInstaller.depend import bindepend  # type: ignore[import-untyped]

Entry = tuple[str, str, str]
"""As PyInstaller lists a file: its place in the bundle, its source, and its type."""

EXCLUDED_MODULES = [
    *("readline", "_gdbm", "_dbm"),  # GPL
    *("tkinter", "curses", "sqlite3", "pydoc_data", "setuptools", "pkg_resources"),
    *("Cython", "cython", "ydf", "threadpoolctl"),
    *("scipy", "sklearn", "duckdb", "lightgbm", "pytest", "hypothesis", "mypy", "pygments", "rich", "yaml", "jinja2"),
    *("PIL.AvifImagePlugin", "PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL.ImageTk"),
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "_s3fs", "_gcsfs", "_azurefs", "_hdfs", "tests", "cuda")),
    *(f"lxml.{name}" for name in ("objectify", "html", "sax", "builder", "isoschematron")),
    *(f"PySide6.Qt{name}" for name in ("Network", "OpenGL", "Qml", "Quick", "Test")),
]
# Qt's virtual keyboard is GPL, and the other plugins left out pull in QML, GTK or OpenGL drivers.
_QT_PLUGINS = re.compile(
    r"/(lib)?(q(xcb|wayland(-generic)?|offscreen|windows|cocoa|svg|svgicon|xdgdesktopportal)"
    r"|(compose|ibus)platforminputcontextplugin|xdg-shell|adwaita|bradient)\.\w+$"
)
_UNUSED_DATA = re.compile(
    r"^(PySide6/(Qt/)?translations|pyarrow/(include|includes|src|tests)|.*/sample_data)/|\.(pxd|pxi|pyx|pyi)$"
)
_PYTHON = re.compile(r"^(lib)?python3|\.cpython-")  # pyarrow's lib.cpython-….so is listed as a plain library
_HEAVY_WITH_SYMBOLS = re.compile(r"libpython|.*/lib-dynload/|(kiwisolver|fontTools|regex|pyreadstat)/")
# PyInstaller leaves these to the system. Qt links them, but Coppice never draws with OpenGL, so no driver can clash.
_LINUX_EXTRAS = re.compile(r"^lib(xcb|GL|EGL|GLX|OpenGL|GLdispatch)\.so\.\d$")


def trimmed(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    binaries = [entry for entry in binaries if not _is_plugin(entry) or _QT_PLUGINS.search(_place(entry))]
    datas = [entry for entry in datas if not _UNUSED_DATA.search(_place(entry))]
    if sys.platform == "darwin":  # its frameworks are webs of links, which are left whole
        return binaries, datas
    binaries = _linked(binaries)
    places = {_place(entry) for entry in binaries}
    return binaries, [entry for entry in datas if entry[2] != "SYMLINK" or _leads_to(entry, places)]


def without_debug_symbols(binaries: list[Entry], folder: Path) -> list[Entry]:
    """Lighter copies, made in `folder`. Only of libraries known to bear it: `strip` breaks some that wheels carry."""
    if sys.platform != "linux":
        return binaries
    folder.mkdir(exist_ok=True)
    lighter = []
    for number, (place, source, kind) in enumerate(binaries):
        if _HEAVY_WITH_SYMBOLS.match(place):
            subprocess.run(["strip", "--strip-debug", "-o", folder / str(number), source], check=True)
            source = str(folder / str(number))
        lighter.append((place, source, kind))
    return lighter


def _linked(binaries: list[Entry]) -> list[Entry]:
    """Python, its extensions, Qt's plugins, and the libraries that those link."""
    by_name = defaultdict(list)  # several packages may each carry a copy of one library
    for entry in binaries:
        by_name[PurePath(entry[0]).name.lower()].append(entry)
    waiting = [it for it in binaries if it[2] == "EXTENSION" or _is_plugin(it) or _PYTHON.search(it[0])]
    kept = set(waiting)
    while waiting:
        for name, source in bindepend.get_imports(waiting.pop()[1]):
            name = PurePath(name).name
            extra = [(name, str(Path(source).resolve()), "BINARY")] if source and _LINUX_EXTRAS.match(name) else []
            found = set(by_name[name.lower()] or extra) - kept
            kept |= found
            waiting += found
    return sorted(kept)


def _place(entry: Entry) -> str:
    return PurePath(entry[0]).as_posix()


def _is_plugin(entry: Entry) -> bool:
    return "/plugins/" in _place(entry)


def _leads_to(link: Entry, places: set[str]) -> bool:
    return (PurePath(link[0]).parent / link[1]).as_posix() in places
