"""The coloured, labelled tag of a modality."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter

from msnn_gui.qt import theme
from msnn_gui.sources.catalogue import MODALITIES

HEIGHT = 20
GAP = 4
WIDEST = 130


def chip_width(text: str) -> int:
    return _width(text, _font().toString())


def paint_chip(painter: QPainter, box: QRect, modality: str, filled: bool = False) -> None:
    paint_tag(painter, box, MODALITIES[modality].title, modality, filled)


def paint_tag(painter: QPainter, box: QRect, text: str, modality: str = "custom", filled: bool = False) -> None:
    colour = theme.modality_colour(modality)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour if filled else theme.faded(colour, 0.17 if theme.is_dark() else 0.11))
    painter.drawRoundedRect(QRectF(box), box.height() / 2, box.height() / 2)
    painter.setPen(theme.colours().canvas if filled else colour)
    painter.setFont(_font())
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width() - 10)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, shown)
    painter.restore()


def fit_chips(modalities: Sequence[str], room: int) -> list[int]:
    """The widths of as many chips as fit in a line, leaving space to say how many did not."""
    widths = [chip_width(MODALITIES[modality].title) for modality in modalities]
    if sum(widths) + GAP * len(widths) > room:
        while widths and sum(widths) + GAP * len(widths) + chip_width("+9") > room:
            widths.pop()
    return widths


def _font() -> QFont:
    return theme.font(0.88, bold=True)


@lru_cache(maxsize=256)
def _width(text: str, _font_key: str) -> int:
    return min(QFontMetrics(_font()).horizontalAdvance(text) + 16, WIDEST)
