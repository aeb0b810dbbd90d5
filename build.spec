# One PyInstaller spec for Linux, Windows and macOS. `python scripts/run.py bundle` builds it, tests it and packs it.
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

ROOT, WORK = Path(SPECPATH), Path(workpath)
sys.path.insert(0, str(ROOT))

from engine import __version__
from engine.base.kernels import uncompiled_kernels
from scripts.bundling.contents import EXCLUDED_MODULES, trimmed, without_debug_symbols
from scripts.bundling.icons import write_icon
from scripts.bundling.notices import write_notices

if slow := uncompiled_kernels():
    raise SystemExit(f"These kernels are not compiled: {', '.join(slow)}. Install a C compiler and set up again.")

# Subcommands and file formats are imported by name, and compiled modules hide their imports.
own_modules = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for package in ("engine", "gui")
    for path in (ROOT / package).rglob("[!_]*.py")
]
# So are these libraries' own parts, such as sqlglot's dialects.
by_name = ("pyreadstat", "chardet", "sqlglot.dialects", "sqlglot.optimizer")
analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*own_modules, *(name for it in by_name for name in collect_submodules(it))],
    datas=[
        *((str(path), f"resources/{path.name}") for path in (ROOT / "resources").glob("[!_]*") if path.is_dir()),
        (str(ROOT / "resources" / "style.qss"), "resources"),
        (str(ROOT / "docs"), "resources/manual"),
        *collect_data_files("chardet"),
        *collect_data_files("pptx"),  # its templates
    ],
    excludes=EXCLUDED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
)
binaries, datas = trimmed(analysis.binaries, analysis.datas)
sources = [source for _, source, _ in [*analysis.scripts, *analysis.pure, *binaries]]
notices = write_notices(WORK / "THIRD-PARTY-NOTICES.txt", sources)
binaries = without_debug_symbols(binaries, WORK / "stripped")
modules = PYZ(analysis.pure)


def program(name, console, **details):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, upx=False, **details)


def windows_version():
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    texts = {"ProductName": "Coppice", "FileDescription": "Coppice"}
    texts |= {"ProductVersion": __version__, "FileVersion": __version__}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language])


if sys.platform == "win32":
    details = {"icon": str(write_icon(WORK / "coppice.ico")), "version": windows_version()}
    programs = [program("Coppice", False, **details), program("coppice-cli", True, **details)]
else:
    programs = [program("Coppice", sys.platform == "linux")]

if sys.platform == "darwin":
    datas.append((notices.name, str(notices), "DATA"))
folder = COLLECT(*programs, binaries, datas, name="Coppice", upx=False)
shutil.copy(notices, folder.name)

if sys.platform == "linux":
    shutil.copy(ROOT / "resources" / "desktop" / "add-to-menu.sh", folder.name)
elif sys.platform == "darwin":
    PROJECT = "app.coppice.project"
    BUNDLE(
        folder,
        name="Coppice.app",
        icon=str(write_icon(WORK / "coppice.icns")),
        bundle_identifier="app.coppice",
        version=__version__,
        info_plist={
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": name, "CFBundleTypeRole": role, "LSHandlerRank": rank, "LSItemContentTypes": [kind]}
                for name, role, rank, kind in [
                    ("Coppice project", "Editor", "Owner", PROJECT),
                    ("Table", "Viewer", "None", "public.data"),  # any file may be dropped, and none is claimed
                ]
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": PROJECT,
                    "UTTypeDescription": "Coppice project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["coppice"]},
                }
            ],
        },
    )
