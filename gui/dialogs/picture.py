"""The export dialog that trees and charts share: a preview, the options, Copy and Save."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from matplotlib.figure import Figure
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QHBoxLayout, QVBoxLayout, QWidget

from engine.base.errors import CoppiceError
from engine.base.specs import specs_of
from engine.drawing.options import PictureOptions
from engine.drawing.style import Chart
from engine.export.pictures import chart_on_page, figure_bytes, preview_bytes, save_figure
from gui.kit import SpecForm, ask_save_path, plain_label, set_role, tones

PICTURE_TYPES = {"PNG picture": ".png", "SVG drawing": ".svg", "PDF document": ".pdf"}

Options = TypeVar("Options", bound=PictureOptions)


def copy_png(png: bytes) -> None:
    QApplication.clipboard().setImage(QImage.fromData(png))


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Preview")
        self.image = QImage()
        self.setMinimumSize(420, 280)

    def show_png(self, png: bytes) -> None:
        self.image = QImage.fromData(png)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tones().hover)
            if self.image.isNull():
                return
            room = QSizeF(self.width() - 24, self.height() - 24)
            page = QRectF(0, 0, 0, 0)
            page.setSize(QSizeF(self.image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
            page.moveCenter(QRectF(self.rect()).center())
            pixels = (page.size() * self.devicePixelRatioF()).toSize()
            smooth = Qt.TransformationMode.SmoothTransformation
            painter.drawImage(page.toRect(), self.image.scaled(pixels, Qt.AspectRatioMode.IgnoreAspectRatio, smooth))
            painter.setPen(tones().outline)
            painter.drawRect(page.toRect())


class PictureDialog(QDialog, Generic[Options]):
    """A subclass draws: it fills in `update_preview`, `copy` and `save_to`."""

    def __init__(self, parent: QWidget, name: str, options: Options, fields: tuple[str, ...]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export picture")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.name, self.options = name, options
        self.preview = Preview()
        specs = specs_of(type(options))
        self.form = SpecForm([specs[field] for field in fields])
        self.form.show_settings(options)
        self.form.edited.connect(self.change)
        self.remark = plain_label(role="muted", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy_button = buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy_button.setToolTip("Put the picture on the clipboard")
        self.copy_button.clicked.connect(self._copy)
        self.save_button = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button.setToolTip("Save as PNG, SVG or PDF")
        self.save_button.clicked.connect(self._save)
        set_role(self.save_button, "primary")
        self.save_button.setDefault(True)
        side = QWidget()
        side.setFixedWidth(290)
        self.side = QVBoxLayout(side)
        self.side.setContentsMargins(6, 0, 0, 0)
        self.side.addWidget(self.form)
        self.side.addWidget(self.remark)
        self.side.addStretch()
        self.side.addWidget(buttons)
        layout = QHBoxLayout(self)
        layout.addWidget(self.preview, 1)
        layout.addWidget(side)
        self.resize(1120, 560)

    def change(self, name: str, value: Any) -> None:
        self.options = replace(self.options, **{name: value})
        self.form.show_settings(self.options)
        self.update_preview()

    def say(self, text: str, role: str = "muted") -> None:
        self.remark.setText(text)
        set_role(self.remark, role)

    def show_problem(self, message: str) -> None:
        self.say(message, "problem")

    def suggested_suffix(self) -> str:
        return ".png"

    def update_preview(self) -> None:
        raise NotImplementedError

    def copy(self) -> None:
        raise NotImplementedError

    def save_to(self, path: Path) -> None:
        raise NotImplementedError

    def _copy(self) -> None:
        self.form.commit()
        if not self.form.has_problem:
            self.copy()

    def _save(self) -> None:
        self.form.commit()
        if self.form.has_problem:
            return
        if path := ask_save_path(self, "Save picture", self.name[:80] + self.suggested_suffix(), PICTURE_TYPES):
            self.save_to(path)


class ChartDialog(PictureDialog[PictureOptions]):
    def __init__(self, parent: QWidget, name: str, draw: Chart, natural_size: tuple[float, float]) -> None:
        """`natural_size` is in inches."""
        super().__init__(parent, name, PictureOptions(), ("page", "dpi", "dark"))
        self._draw, self._natural_size = draw, natural_size
        self.update_preview()

    def update_preview(self) -> None:
        self.preview.show_png(preview_bytes(self._figure()))

    def copy(self) -> None:
        try:
            copy_png(figure_bytes(self._figure(), dpi=self.options.dpi))
        except CoppiceError as error:
            self.show_problem(str(error))
        else:
            self.accept()

    def save_to(self, path: Path) -> None:
        try:
            save_figure(self._figure(), path, self.options.dpi)
        except CoppiceError as error:
            self.show_problem(str(error))
        else:
            self.accept()

    def _figure(self) -> Figure:
        return chart_on_page(self._draw, self.options, self._natural_size)
