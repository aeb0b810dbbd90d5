"""The manual, read from the pages that ship with Coppice, and the About box."""

import re
from itertools import product
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument, QTextFrameFormat, QTextLength, QTextTable
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QMessageBox, QTextBrowser, QWidget

from engine import __version__
from gui.kit import having, open_outside, tones
from gui.kit.messages import message_box
from resources import MANUAL, SAMPLES

_FIRST = (
    "tutorial",
    "reading",
    "columns",
    "pictures",
    "segments",
    "methods",
    "ensembles",
    "evaluation",
    "reasons",
    "checking",
    "exports",
    "sql",
    "settings",
    "glossary",
    "project-file",
    "interface",
)
"""The pages for an analyst, in reading order. The others follow by name."""
_CONTENTS_WIDTH, _MARGINS = 230, 100


def _pages() -> list[Path]:
    order = {name: place for place, name in enumerate(_FIRST)}
    return sorted(MANUAL.glob("*.md"), key=lambda page: (order.get(page.stem, len(order)), page.stem))


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Qt would shrink a screenshot to the page by dropping pixels."""
        if kind != QTextDocument.ResourceType.ImageResource:
            return super().loadResource(kind, name)
        image, ratio = QImage(str(MANUAL / QUrl(name).path())), self.devicePixelRatioF()
        width = min(image.width(), self.window().width() - _CONTENTS_WIDTH - _MARGINS)
        image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Coppice manual")
        self._pages = _pages()
        self.contents = having(QListWidget(), accessibleName="Pages", spacing=3, wordWrap=True)
        self.contents.setFixedWidth(_CONTENTS_WIDTH)
        self.contents.addItems([page.read_text("utf-8").partition("\n")[0].lstrip("# ") for page in self._pages])
        self.text = having(_Reader(), openLinks=False, accessibleName="Page")
        self.text.document().setDocumentMargin(20)
        self.text.anchorClicked.connect(self._follow)
        self.contents.currentRowChanged.connect(self._show_page)
        layout = QHBoxLayout(self)
        layout.addWidget(self.contents)
        layout.addWidget(self.text, 1)
        self.resize(parent.size().boundedTo(self.screen().availableSize()) * 0.88)
        self.contents.setCurrentRow(0)

    def turn_to(self, name: str) -> None:
        self.contents.setCurrentRow([page.stem for page in self._pages].index(name))

    def _show_page(self, row: int) -> None:
        self.text.setSource(QUrl.fromLocalFile(self._pages[row]), QTextDocument.ResourceType.MarkdownResource)
        _space_out(self.text.document())

    def _follow(self, link: QUrl) -> None:
        names = [page.name for page in self._pages]
        if link.scheme() in ("http", "https"):
            open_outside(link)
        elif link.fileName() in names:
            self.contents.setCurrentRow(names.index(link.fileName()))
        if link.isRelative() and link.hasFragment():
            self._scroll_to(link.fragment())

    def _scroll_to(self, anchor: str) -> None:
        """Qt's Markdown gives headings no anchors."""
        document = self.text.document()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            if (
                block.blockFormat().headingLevel()
                and re.sub(r"[^\w -]", "", block.text()).lower().replace(" ", "-") == anchor
            ):
                self.text.verticalScrollBar().setValue(round(document.documentLayout().blockBoundingRect(block).top()))


def _space_out(document: QTextDocument) -> None:
    """Qt sets Markdown tightly, with bare tables, and with pictures at their full size."""
    cursor = QTextCursor(document)
    cursor.beginEditBlock()
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            look = frame.format()
            look.setBorderCollapse(True)
            look.setBorder(0)
            look.setCellPadding(5)
            look.setTopMargin(8)
            look.setBottomMargin(12)
            frame.setFormat(look)
            _rule_rows(frame)
    block = document.begin()
    while block.isValid():
        spacing = block.blockFormat()
        if spacing.headingLevel() > 1:
            spacing.setTopMargin(22)
            QTextCursor(block).setBlockFormat(spacing)
        for part in block.textFormats():
            if part.format.isImageFormat():
                picture = part.format.toImageFormat()
                picture.setMaximumWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
                cursor.setPosition(block.position() + part.start)
                cursor.setPosition(block.position() + part.start + part.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(picture)
        block = block.next()
    cursor.endEditBlock()


def _rule_rows(table: QTextTable) -> None:
    """Qt draws a Markdown table's own border on its right side alone."""
    for row, column in product(range(table.rows()), range(table.columns())):
        cell = table.cellAt(row, column)
        look = cell.format().toTableCellFormat()
        look.setBottomBorder(1)
        look.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        look.setBottomBorderBrush(QColor(tones().line))
        cell.setFormat(look)


def show_manual(window: QWidget) -> Manual:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.raise_()
    return manual


def show_glossary(window: QWidget) -> None:
    show_manual(window).turn_to("glossary")


def show_about(window: QWidget) -> None:
    credits = "\n".join(f"{sample.name}: {sample.credit}" for sample in SAMPLES.values())
    text = (
        f"Coppice {__version__}\n\nTurns a spreadsheet into a decision tree. It works offline, and your data stays on "
        f"this computer.\n\nBuilt with Qt for Python (LGPL), matplotlib, NumPy and pandas.\n\nSamples\n{credits}"
    )
    box = message_box(window, QMessageBox.Icon.NoIcon, text)
    box.setIconPixmap(window.windowIcon().pixmap(64, 64))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
