"""Dragging the selection inside the window. The drag carries only a marker: the session knows what is selected."""

from PySide6.QtCore import QMimeData, QPoint, QRect, Qt
from PySide6.QtGui import QDrag, QDropEvent, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.grid.listing import Section
from msnn_gui.qt.grid.main_listing import SET_ASIDE, UNCLUSTERED
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import counted

MARKER = "application/x-msnn-gui-selection"
SIDE = 56


def selection_marker(session: Session) -> QMimeData:
    data = QMimeData()
    data.setData(MARKER, _signature(session))
    return data


def carries_selection(event: QDropEvent, session: Session) -> bool:
    return event.mimeData().data(MARKER).data() == _signature(session)


def would_take(section: Section, session: Session) -> bool:
    """Images move to a cluster or out of all; clusters merge into another."""
    if session.selected_groups:
        return section.group is not None and section.group not in session.selected_groups
    if section.group is None:
        return section.title in (UNCLUSTERED, SET_ASIDE)
    return section.group is not session.current_group


def drag_selection(origin: QWidget, session: Session) -> None:
    images, groups = session.chosen_images(), session.selected_groups
    if not len(images) or session.collection is None:
        return
    text = counted(len(groups), "cluster") if groups else counted(len(images), "image")
    badge = QRect(SIDE - 14, 0, origin.fontMetrics().horizontalAdvance(text) + 16, 22)
    ratio = origin.devicePixelRatioF()
    pixmap = QPixmap(round((badge.right() + 1) * ratio), round((SIDE + 8) * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        session.thumbnails.paint(origin, painter, QRect(0, 8, SIDE, SIDE), session.collection.pictures[images[0]])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colours().accent)
        painter.drawRoundedRect(badge, 11, 11)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)
    drag = QDrag(origin)
    drag.setMimeData(selection_marker(session))
    drag.setPixmap(pixmap)
    drag.setHotSpot(QPoint(-12, -4))
    drag.exec(Qt.DropAction.MoveAction)


def _signature(session: Session) -> bytes:
    """Tells this window's drags from those of another instance."""
    return str(id(session)).encode()
