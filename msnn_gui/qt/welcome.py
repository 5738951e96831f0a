"""The first screen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy

from msnn_gui.qt import theme
from msnn_gui.qt.commands.files import FileCommands
from msnn_gui.qt.widgets.basic import ElidedLabel, button, clear, column, framed, label, row, rule

WIDTH = 560
SHOWN_RECENT = 5


class Welcome(QFrame):
    def __init__(self, files: FileCommands, recent: Callable[[], list[Path]]) -> None:
        super().__init__()
        self._files, self._recent = files, recent
        logo = QLabel()
        logo.setPixmap(theme.icon("app").pixmap(QSize(72, 72)))
        title = label("Make sense of a folder of images", "hero")
        pitch = label(
            "Get named groups, each tagged with what holds it together: subject, words, colour, shape or texture. "
            "Adjust them, correct them and export them.",
            "muted",
            wrap=True,
        )
        pitch.setFont(theme.font(1.12))
        self.open_button = button(
            "Open a folder…", "Choose a folder of images. Subfolders are included.", files.choose_folder, "primary"
        )
        self.sample_button = button(
            "Try the sample", "Open a small collection that comes with the app", files.open_sample
        )
        for each in (self.open_button, self.sample_button):
            each.setMinimumSize(150, 38)
        drop = label("or drop a folder anywhere in this window", "hint")
        self.problem = label(role="warning", wrap=True)
        self.problem.hide()
        promise = label("Everything stays on this computer. Your images are never changed, moved or uploaded.", "hint")
        for centred in (logo, title, pitch, drop, self.problem, promise):
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._rows = column(spacing=0)
        self._card = framed(
            column(row(6, label("Recent", "heading")), rule(), self._rows, spacing=6, margins=(10, 10, 10, 8)), "card"
        )
        buttons = row(None, self.open_button, self.sample_button, None, spacing=10)
        middle = framed(column(logo, 4, title, pitch, 12, buttons, drop, self.problem, 10, self._card, spacing=10))
        middle.setFixedWidth(max(WIDTH, title.sizeHint().width()))
        self.setLayout(column(None, row(None, middle, None), None, promise, margins=(16, 16, 16, 18)))
        self.setProperty("role", "canvas")

    def refresh(self) -> None:
        self.say("")
        folders = self._recent()[:SHOWN_RECENT]
        self._card.setVisible(bool(folders))
        clear(self._rows)
        for folder in folders:
            name = self.fontMetrics().elidedText(folder.name or str(folder), Qt.TextElideMode.ElideMiddle, 220)
            opener = button(name, f"Open {folder}", partial(self._files.open, folder), "link", "folder")
            opener.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            self._rows.addWidget(
                framed(row(opener, None, ElidedLabel(str(folder.parent), "hint"), margins=(0, 2, 6, 2)))
            )

    def say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
