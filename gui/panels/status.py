"""The status bar: what is open, and what is being done."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QPushButton, QStatusBar

from engine.base.kernels import SLOW_WARNING
from gui.jobs import Job, Jobs
from gui.kit import ElidedLabel, having, plain_label, plain_tooltip

_STEPS = 1000
_NOTICE_MS = 6000
_PATIENCE_MS = 150  # a job that ends sooner never flashes a progress bar


class StatusBar(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self.summary = ElidedLabel(role="muted")
        self.summary.setContentsMargins(10, 0, 10, 0)
        self.notice = ElidedLabel()
        self.slow = plain_label("Running slowly: built without a C compiler", "muted")
        self.slow.setToolTip(plain_tooltip(SLOW_WARNING))
        self.activity = ElidedLabel()
        self.bar = having(QProgressBar(), textVisible=False, accessibleName="Progress")
        self.bar.setFixedWidth(160)
        self.cancel = having(QPushButton("Cancel"), toolTip="Stop this work. What is on screen stays.")
        self.cancel.clicked.connect(self._cancel)
        self.addWidget(self.summary)
        self.addWidget(self.notice, 1)
        for widget in (self.slow, self.activity, self.bar, self.cancel):
            self.addPermanentWidget(widget)
            widget.hide()
        self.setContentsMargins(0, 0, 10, 0)
        self.setMinimumHeight(self.fontMetrics().height() + 14)
        self._forget = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        self._forget.timeout.connect(self.notice.clear)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._reveal)
        jobs.changed.connect(self._follow)

    def inform(self, message: str) -> None:
        self.notice.setText(message)
        self._forget.start()

    def _cancel(self) -> None:
        self._jobs.cancel_shown()
        self.inform("Cancelled.")

    def _follow(self) -> None:
        if not (shown := self._jobs.shown):
            self._patience.stop()
            self._reveal()
            return
        job = shown[-1]
        self.activity.setText(_activity(job))
        self.bar.setMaximum(_STEPS if job.fraction else 0)
        self.bar.setValue(round(job.fraction * _STEPS))
        if self.bar.isHidden() and not self._patience.isActive():
            self._patience.start()

    def _reveal(self) -> None:
        for widget in (self.activity, self.bar, self.cancel):
            widget.setVisible(bool(self._jobs.shown))


def _activity(job: Job) -> str:
    if not job.stage or job.stage.startswith(job.title):
        return f"{job.stage or job.title}…"
    return f"{job.title}: {job.stage[0].lower()}{job.stage[1:]}…"
