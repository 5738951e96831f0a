"""Dragging the selection inside the window. The drag carries only a marker: the workspace knows what is selected."""

from PySide6.QtCore import QMimeData, QPoint, QRect, Qt
from PySide6.QtGui import QDrag, QDropEvent, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.grid.listing import Section
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.qt.workspace import Workspace

MARKER = "application/x-msnn-gui-selection"
SIDE = 56


def selection_marker(workspace: Workspace) -> QMimeData:
    data = QMimeData()
    data.setData(MARKER, _signature(workspace))
    return data


def carries_selection(event: QDropEvent, workspace: Workspace) -> bool:
    return event.mimeData().data(MARKER).data() == _signature(workspace)


def would_take(section: Section, workspace: Workspace) -> bool:
    """Images move to a cluster or out of all; clusters merge into another."""
    if workspace.selected_groups:
        return section.group is not None and section.group not in workspace.selected_groups
    return section.group is None or section.group is not workspace.current_group


def drag_selection(origin: QWidget, workspace: Workspace) -> None:
    images, groups = workspace.chosen_images(), workspace.selected_groups
    if not len(images) or workspace.collection is None:
        return
    text = counted(len(groups), "cluster") if groups else counted(len(images), "image")
    badge = QRect(SIDE - 14, 0, origin.fontMetrics().horizontalAdvance(text) + 16, 22)
    ratio = origin.devicePixelRatioF()
    pixmap = QPixmap(round((badge.right() + 1) * ratio), round((SIDE + 8) * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        workspace.thumbnails.paint(painter, QRect(0, 8, SIDE, SIDE), workspace.collection.pictures[images[0]])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colours().accent)
        painter.drawRoundedRect(badge, 11, 11)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)
    drag = QDrag(origin)
    drag.setMimeData(selection_marker(workspace))
    drag.setPixmap(pixmap)
    drag.setHotSpot(QPoint(-12, -4))
    drag.exec(Qt.DropAction.MoveAction)


def _signature(workspace: Workspace) -> bytes:
    """Tells this window's drags from those of another instance."""
    return str(id(workspace)).encode()
