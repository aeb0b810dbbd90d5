"""File dialogs that start in the folder last used."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.base.wording import quoted
from gui.kit.memory import last_folder, remember_folder
from gui.kit.messages import ask

FileTypes = Mapping[str, str | Sequence[str]]
"""The extensions of each type of file, by its title: {"PNG picture": ".png"}."""


def ask_open_path(parent: QWidget, title: str, types: FileTypes) -> Path | None:
    filters = ";;".join([*_filters(types), "All files (*)"])
    name, _ = QFileDialog.getOpenFileName(parent, title, str(last_folder()), filters)
    if not name:
        return None
    remember_folder(Path(name).parent)
    return Path(name)


def ask_save_path(parent: QWidget, title: str, name: str, types: FileTypes) -> Path | None:
    """`name` is the suggestion. The path always ends in one of the extensions of `types`."""
    filters = _filters(types)
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name)
    first = next((text for text, suffixes in filters.items() if name.lower().endswith(suffixes)), "")
    typed, chosen = QFileDialog.getSaveFileName(parent, title, str(last_folder() / name), ";;".join(filters), first)
    if not typed:
        return None
    path = Path(typed)
    if not any(typed.lower().endswith(suffixes) for suffixes in filters.values()):
        path = Path(typed + filters.get(chosen, next(iter(filters.values())))[0])
        # The dialog asked about replacing another name.
        question = f"{quoted(path.name)} already exists. Replace it?"
        yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
        if path.exists() and ask(parent, question, "", yes | no, no) != yes:
            return None
    remember_folder(path.parent)
    return path


def _filters(types: FileTypes) -> dict[str, tuple[str, ...]]:
    listed = {title: (suffixes,) if isinstance(suffixes, str) else tuple(suffixes) for title, suffixes in types.items()}
    return {
        f"{title} ({' '.join('*' + suffix for suffix in suffixes)})": suffixes for title, suffixes in listed.items()
    }
