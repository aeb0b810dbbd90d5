"""What Coppice remembers between launches, and where it keeps its own files."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

_MOST_RECENT = 8


def own_folder() -> Path:
    """For the preferences, the log and recovery copies. COPPICE_HOME names another."""
    usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "Coppice")
    return Path(os.environ.get("COPPICE_HOME") or usual)


def preferences() -> QSettings:
    return QSettings(str(own_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    stored = preferences().value("recent", [], list)
    return [Path(name) for name in stored if isinstance(name, str) and name] if isinstance(stored, list) else []


def remember_file(path: Path) -> None:
    path = path.absolute()
    recent = [path, *(other for other in recent_files() if other != path)]
    preferences().setValue("recent", [str(other) for other in recent[:_MOST_RECENT]])
    remember_folder(path.parent)


def forget_files() -> None:
    preferences().remove("recent")


def last_folder() -> Path:
    folder = str(preferences().value("folder", ""))
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return next((Path(name) for name in (folder, documents) if os.path.isdir(name)), Path.home())


def remember_folder(folder: Path) -> None:
    preferences().setValue("folder", str(folder))
