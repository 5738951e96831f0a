"""See the cache's size, bound it and clear it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QProgressBar, QSpinBox, QWidget

from msnn_gui.collection.cache import Cache
from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.widgets.basic import ElidedLabel, button, column, explained, label, row

GB = 10**9


class CacheDialog(QDialog):
    def __init__(self, cache: Cache, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cache")
        self._cache = cache
        self._job = Job(self)
        self.size_label, self._trouble = label("Measuring…", "title"), label(role="warning", wrap=True)
        self._bar = explained(QProgressBar(), "Cache use", "How much of the limit is in use")
        self._bar.setTextVisible(False)
        self.limit = explained(QSpinBox(), "Size limit", "Beyond this, what has gone unused for longest is dropped")
        self.limit.setRange(1, 2000)
        self.limit.setSuffix(" GB")
        self.limit.setValue(round(cache.limit_bytes / GB))
        self.clear_button = button("Clear cache", "Delete everything in the cache", lambda: self._run(cache.clear))
        done = button("Done", "Keep this limit and close", self.accept, "primary")
        done.setDefault(True)
        about = (
            "Thumbnails, features and neighbours are kept so that a folder opens quickly the next time. "
            "Clearing them is safe: your images and your edits are not here."
        )
        self.setLayout(
            column(
                self.size_label,
                self._bar,
                ElidedLabel(str(cache.folder), "hint"),
                label(about, "muted", wrap=True),
                self._trouble,
                row(label("Keep at most"), self.limit, None),
                None,
                row(self.clear_button, None, done),
                spacing=12,
                margins=(20, 18, 20, 16),
            )
        )
        self.setMinimumWidth(460)
        self._trouble.hide()
        self._run(lambda: None)

    def accept(self) -> None:
        if self.limit.value() != round(self._cache.limit_bytes / GB):
            self._run(partial(self._cache.set_limit, self.limit.value() * GB), lambda _: QDialog.accept(self))
        else:
            super().accept()

    def _run(self, change: Callable[[], None], then: Callable[[int], None] | None = None) -> None:
        def work(progress: Progress) -> int:
            change()
            return self._cache.size_bytes()

        self.clear_button.setEnabled(False)
        self._job.start(work, then or self._show_size)

    def _show_size(self, size: int) -> None:
        self.size_label.setText(f"{size / GB:.1f} GB in use" if size >= GB else f"{size / 10**6:,.0f} MB in use")
        self._bar.setValue(min(100, round(100 * size / self._cache.limit_bytes)))
        self._trouble.setText(self._cache.trouble)
        self._trouble.setVisible(bool(self._cache.trouble))
        self.clear_button.setEnabled(True)
