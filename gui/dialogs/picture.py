"""The export dialog that trees and charts share: a preview, the options, Copy and Save."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from matplotlib.figure import Figure
from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QHBoxLayout, QVBoxLayout, QWidget

from engine.base.files import Guard
from engine.base.progress import Progress
from engine.base.specs import specs_of
from engine.base.wording import listing
from engine.drawing.options import DEFAULT_DPI, PictureOptions
from engine.drawing.style import Chart
from engine.export.formats import FORMATS
from engine.export.pictures import FIGURE_SUFFIXES, chart_on_page, figure_bytes, preview_pixels, save_figure
from gui.jobs import Jobs, in_turn
from gui.kit import SpecForm, ask_save_path, having, plain_label, set_role, tones
from gui.kit.images import image_of

_PREVIEW_JOB, _EXPORT_JOB = "picture preview", "picture export"

Options = TypeVar("Options", bound=PictureOptions)


def clipboard_image(figure: Figure, dpi: int = DEFAULT_DPI) -> QImage:
    """For a worker. It goes by way of PNG, which carries the resolution, so that it pastes at its true size."""
    return QImage.fromData(figure_bytes(figure, dpi=dpi))


def copy_image(image: QImage) -> None:
    QApplication.clipboard().setImage(image)


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Preview")
        self.image = QImage()
        self.setMinimumSize(420, 280)

    def show_image(self, image: QImage) -> None:
        self.image = image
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
    exported = Signal(str)
    """What was done, in a sentence."""
    suffixes: tuple[str, ...] = FIGURE_SUFFIXES

    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        name: str,
        options: Options,
        fields: tuple[str, ...],
        draw: Callable[[Options, Progress], tuple[Figure, str]],
        save: Callable[[Path, Options, Progress], object],
    ) -> None:
        """`draw` gives the first page and a remark about it. It and `save` run on a worker."""
        super().__init__(parent)
        self.setWindowTitle("Export picture")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.name, self.options = name, options
        self._jobs, self._draw, self._write = jobs, draw, save
        self.preview = Preview()
        self.label_width = self.fontMetrics().horizontalAdvance("Pixels per inch") + 4
        specs = specs_of(type(options))
        self.form = SpecForm([specs[field] for field in fields], self.label_width)
        self.form.show_settings(options)
        self.form.edited.connect(self.change)
        self.remark = plain_label(role="muted", wrap=True)
        self.problem = plain_label(role="problem", wrap=True)
        self.problem.hide()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.buttons.rejected.connect(self.reject)
        self.copy_button = self.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy_button.setToolTip("Put the picture on the clipboard")
        self.copy_button.setAutoDefault(False)
        self.copy_button.clicked.connect(self.copy)
        self.save_button = self.buttons.addButton("Save…", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button.setToolTip(f"Save as {listing([suffix[1:].upper() for suffix in self.suffixes], 'or')}")
        self.save_button.clicked.connect(lambda: self.ask_and_save(self.suggested_suffix()))
        set_role(self.save_button, "primary")
        side = QWidget()
        side.setFixedWidth(max(300, 3 * self.label_width))
        self.side = having(QVBoxLayout(side), spacing=8)
        self.side.setContentsMargins(6, 0, 0, 0)
        self.side.addWidget(self.form)
        self.side.addWidget(self.remark)
        self.side.addWidget(self.problem)
        self.side.addStretch()
        self.side.addWidget(self.buttons)
        layout = QHBoxLayout(self)
        self.main = QVBoxLayout()
        self.main.addWidget(self.preview, 1)
        layout.addLayout(self.main, 1)
        layout.addWidget(side)
        self.save_button.setDefault(True)
        self.resize(1160, 540)
        self._update_preview()

    def change(self, name: str, value: Any) -> None:
        self.options = replace(self.options, **{name: value})
        self.form.show_settings(self.options)
        self.problem.hide()
        self._update_preview()

    def suggested_suffix(self) -> str:
        return ".png"

    def copy(self) -> None:
        if self._is_filled_in():
            draw, options = self._draw, self.options

            def work(progress: Progress) -> QImage:
                return clipboard_image(draw(options, progress)[0], options.dpi)

            def done(image: QImage) -> None:
                copy_image(image)
                self._finish("Copied the picture.")

            self._export("Copying the picture", work, done)

    def save_to(self, path: Path) -> None:
        work = partial(self._write, path, self.options)
        self._export(f"Saving {path.name}", work, lambda _: self._finish(f"Saved {path.name}."))

    def reject(self) -> None:
        """No message box, since the export could end, and so close this dialog, while that is open."""
        if self._jobs.is_running(_EXPORT_JOB) and self.problem.isHidden():
            self._object("The picture is still being written. Wait a moment, or close again to give it up.")
        else:
            super().reject()

    def done(self, result: int) -> None:
        self._jobs.cancel(_PREVIEW_JOB)
        self._jobs.cancel(_EXPORT_JOB)
        super().done(result)

    def _update_preview(self) -> None:
        draw, options = self._draw, self.options

        def work(progress: Progress) -> tuple[QImage, str]:
            with in_turn(progress):
                figure, remark = draw(options, progress)
                progress.check()
                image = image_of(preview_pixels(figure))
            width, height = figure.get_size_inches() * options.dpi
            return image, f"As a PNG: {width:,.0f} × {height:,.0f} pixels. {remark}"

        def done(result: tuple[QImage, str]) -> None:
            self.preview.show_image(result[0])
            self.remark.setText(result[1].strip())

        def failed(message: str) -> None:
            self.preview.show_image(QImage())
            self.remark.clear()
            self._object(message)

        self._jobs.start("Drawing the preview", work, done, key=_PREVIEW_JOB, failed=failed, quiet=True)

    def _export(self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        self.problem.hide()
        self._jobs.start(title, work, done, key=_EXPORT_JOB, failed=self._object, writes=True)

    def _finish(self, sentence: str) -> None:
        self.exported.emit(sentence)
        self.accept()

    def _object(self, message: str) -> None:
        self.problem.setText(message)
        self.problem.show()

    def _is_filled_in(self) -> bool:
        self.form.commit()
        return not self.form.has_problem

    def ask_and_save(self, suggested_suffix: str) -> None:
        name = self.name[:80] + suggested_suffix
        types = {FORMATS[suffix].title: suffix for suffix in self.suffixes}
        if self._is_filled_in() and (path := ask_save_path(self, "Save picture", name, types)):
            self.save_to(path)


class ChartDialog(PictureDialog[PictureOptions]):
    def __init__(self, parent: QWidget, jobs: Jobs, name: str, chart: Chart, natural_size: tuple[float, float]) -> None:
        """`natural_size` is in inches."""

        def draw(options: PictureOptions, progress: Progress) -> tuple[Figure, str]:
            return chart_on_page(chart, options, natural_size), ""

        def save(path: Path, options: PictureOptions, progress: Progress) -> None:
            with Guard().replacing(path) as draft:
                save_figure(draw(options, progress)[0], draft, options.dpi)

        super().__init__(parent, jobs, name, PictureOptions(), ("page", "dpi", "dark"), draw, save)
