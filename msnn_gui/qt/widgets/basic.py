"""Stock controls, made the way that the whole window wants them: text stays text, and everything explains itself."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from msnn_gui.qt import theme

Control = TypeVar("Control", bound=QWidget)
Part = QWidget | QLayout | int | None  # a number is a gap, and None stretches

LONGEST_TOOLTIP = 600
LONGEST_UNWRAPPED = 80


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is rich text, so make it rich text that says exactly `text`."""
    lines = shortened(text, LONGEST_TOOLTIP).split("\n")
    wrapping = "pre" if max(map(len, lines)) <= LONGEST_UNWRAPPED else "normal"
    return f"<qt><p style='white-space: {wrapping}'>{'<br>'.join(map(html.escape, lines))}</p></qt>"


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest].rstrip() + "…"


def literal(text: str) -> str:
    """For buttons, menus and tabs, which take an ampersand for a shortcut."""
    return text.replace("&", "&&")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def explained(control: Control, name: str, tip: str) -> Control:
    """Give a control its accessible name and its tooltip."""
    control.setAccessibleName(name)
    control.setAccessibleDescription(tip)
    control.setToolTip(tooltip(tip))
    return control


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Roles: hero, title, heading, muted, hint, warning."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("role", role)
    result.setWordWrap(wrap)
    return result


def button(text: str, tip: str, clicked: Callable[[], object], role: str = "", icon: str = "") -> QPushButton:
    """Roles: primary, flat, link, segment, disclosure, pill."""
    result = explained(QPushButton(literal(text)), text, tip)
    result.setProperty("role", role)
    result.setAutoDefault(False)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        result.setIcon(theme.icon(icon))
    result.clicked.connect(lambda: clicked())
    return result


def icon_button(icon: str, name: str, tip: str, clicked: Callable[[], object]) -> QToolButton:
    result = explained(QToolButton(), name, tip)
    result.setIcon(theme.icon(icon))
    result.clicked.connect(lambda: clicked())
    return result


def row(*parts: Part, spacing: int = 8, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def framed(layout: QLayout, role: str = "") -> QFrame:
    """Roles: canvas, bar, foot, strip, banner, card."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def rule() -> QFrame:
    line = framed(row(), "rule")
    line.setFixedHeight(1)
    return line


def clear(layout: QLayout) -> None:
    """Delete the widgets in a layout."""
    while (item := layout.takeAt(0)) and (widget := item.widget()):
        widget.hide()
        widget.deleteLater()


def keep_room_for_scroll_bar(area: QAbstractScrollArea) -> None:
    """The content keeps its width whether or not it scrolls, and the bar shows only if it does."""
    bar = area.verticalScrollBar()
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda low, high: bar.setEnabled(high > low))


def show_dialog(dialog: QDialog) -> None:
    """Modal, without an event loop of its own, and deleted when it closes."""
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


class ElidedLabel(QLabel):
    """One line of plain text that gives way when there is no room. Its tooltip has all of it."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text) if text else "")

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class EmptyState(QWidget):
    """Stands in for content, and says why there is none and what to do about it."""

    def __init__(self, *buttons: QPushButton) -> None:
        super().__init__()
        self._icon, self.title, self.advice = QLabel(), label(role="title", wrap=True), label(role="muted", wrap=True)
        for part in (self._icon, self.title, self.advice):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (self._icon, self.title, self.advice, 6, row(None, *buttons, None))
        self.setLayout(column(None, *parts, None, margins=(28, 16, 28, 16)))

    def say(self, title: str, advice: str = "", icon: str = "image") -> None:
        self._icon.setPixmap(theme.icon(icon).pixmap(QSize(44, 44), self.devicePixelRatioF()))
        self.title.setText(title)
        self.advice.setText(advice)


def _filled(
    layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: tuple[int, int, int, int]
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
