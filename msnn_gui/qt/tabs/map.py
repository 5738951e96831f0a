"""The Map tab: the mosaic with its gestures and tools."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QStackedWidget

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.project.edits import NO_IMAGES, united, without
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.map_canvas import Legend, MapCanvas
from msnn_gui.qt.widgets.basic import (
    ElidedLabel,
    EmptyState,
    button,
    column,
    counted,
    explained,
    framed,
    icon_button,
    label,
    row,
)
from msnn_gui.qt.widgets.panel import ARROWS, Panel
from msnn_gui.qt.widgets.progress_strip import ProgressStrip
from msnn_gui.workspace.terms.clusters import Listed

if TYPE_CHECKING:
    from msnn_gui.explore.map import Mosaic

ZOOM_STEP = 1.6
CLOSE_UP = 64  # pixels for each cell, after a double-click
HINT = "Scroll to zoom in on the pictures. Drag to move; Shift-drag to lasso."
ADDING = Qt.KeyboardModifier.ControlModifier


class MapPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.scores_changed)
        self.map = explained(MapView(session), "Map of the images", f"{HINT} Arrow keys go from image to image.")
        self.lasso_button = button("Lasso", "Draw around images to select them. Ctrl adds.", self._arm, "flat", "lasso")
        self.lasso_button.setCheckable(True)
        self.show_button = button("Show in grid", "List the selection in the Clusters tab", self._show_in_grid, "link")
        self._status = ElidedLabel(HINT, "hint")
        self.legend = explained(Legend(self.map), "Legend", "What the colours mean")
        self.colouring = explained(QComboBox(), "Colour by", "Colour the tiles by cluster, or by a field")
        self.colouring.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.colouring.setMinimumContentsLength(9)
        self.colouring.activated.connect(self._colour)
        tools = (
            icon_button("minus", "Zoom out", "Zoom out (−)", lambda: self.map.zoom(1 / ZOOM_STEP)),
            icon_button("plus", "Zoom in", "Zoom in (+)", lambda: self.map.zoom(ZOOM_STEP)),
            button("Fit", "Show the whole map (0)", self.map.fit, "flat"),
        )
        progress = ProgressStrip(self.job)
        progress.cancelled.connect(lambda: self._wait("The map was cancelled", can_retry=True))
        self._retry = button("Draw the map", "Lay the images out again", self.refresh)
        self._empty = EmptyState(self._retry)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.map)
        bar = row(self.lasso_button, self._status, self.show_button, progress, None, *tools, margins=(8, 5, 8, 5))
        key = row(label("Colour by", "muted"), self.colouring, self.legend, margins=(14, 2, 8, 6))
        key.setStretch(2, 1)
        self.setLayout(column(framed(bar, "strip"), self._pages, framed(key, "canvas"), spacing=0))
        session.selection_changed.connect(self._describe_selection)
        self._describe_selection()
        self.forget()

    def forget(self) -> None:
        self._wait("No map yet")
        chosen, collection = self.colouring.currentData(), self.session.collection
        self.colouring.clear()
        self.colouring.addItem("Cluster")
        for name in collection.fields.names if collection else ():
            self.colouring.addItem(name, name)
        self.colouring.setCurrentIndex(max(self.colouring.findData(chosen), 0))
        self._colour()

    def _colour(self) -> None:
        name, collection = self.colouring.currentData(), self.session.collection
        self.map.colour_by(collection.fields[name] if collection and name else None)
        self.legend.resizeEvent()

    def refresh(self) -> None:
        analysis, scores = self.session.analysis, self.session.scores
        if analysis is None or scores is None:
            return

        def draw(progress: Progress) -> "Mosaic":
            from msnn_gui.explore.map import make_map

            return make_map(analysis, scores, progress)

        if self.map.mosaic is None:
            self._wait("Drawing the map…")
        self.job.start(draw, self._show)

    def _wait(self, title: str, can_retry: bool = False) -> None:
        self.map.set_mosaic(None)
        self._empty.say(title, "Every image gets a tile, near those that it resembles, in its cluster's colour.")
        self._retry.setVisible(can_retry)
        self._pages.setCurrentWidget(self._empty)

    def _show(self, mosaic: "Mosaic") -> None:
        self._pages.setCurrentWidget(self.map)
        self.map.set_mosaic(mosaic)

    def _arm(self) -> None:
        self.map.lassoing = self.lasso_button.isChecked()
        self.map.setCursor(Qt.CursorShape.CrossCursor if self.map.lassoing else Qt.CursorShape.ArrowCursor)

    def _describe_selection(self) -> None:
        images, groups = len(self.session.selection), len(self.session.selected_groups)
        chosen = counted(groups, "cluster") if groups else counted(images, "image")
        self._status.setText(f"{chosen} selected" if images or groups else HINT)
        self.show_button.setVisible(bool(images or groups))

    def _show_in_grid(self) -> None:
        if len(self.session.selection) > 1:
            self.session.add_term(Listed("Selected on the map", self.session.selection))
        self.session.reveal_requested.emit()


class MapView(MapCanvas):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lassoing = False
        self._pressed: QPointF | None = None
        self._dragged = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._pressed, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        moved = event.position() - self._pressed
        if not self._dragged and moved.manhattanLength() >= QApplication.startDragDistance():
            self._dragged = True
            wants_lasso = self.lassoing or event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | ADDING)
            self.lasso = [self._pressed] if wants_lasso and event.buttons() & Qt.MouseButton.LeftButton else []
        if self.lasso:
            self.lasso.append(event.position())
            self.update()
        elif self._dragged:
            self._pressed = event.position()
            self.look_at(self.centre - moved / self.scale)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        adding = bool(event.modifiers() & ADDING)
        if self.lasso and self.mosaic:
            corners = [(place.x(), place.y()) for place in map(self.to_map, self.lasso)]
            self._select(self.mosaic.inside(corners), adding)
        elif self._pressed is not None and not self._dragged and event.button() == Qt.MouseButton.LeftButton:
            self._click(event.position(), adding)
        self._pressed, self.lasso = None, []
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.scale < CLOSE_UP - 1:
            self.look_at(self.to_map(event.position()))
            self.zoom(CLOSE_UP / self.scale)
        elif self.image_at(event.position()) is not None:
            self.session.viewer_requested.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        image, group = self.image_at(QPointF(event.pos())), self.group_at(event.pos())
        chosen = group in self.session.selected_groups if group else image is None or self._has(image)
        if event.reason() == QContextMenuEvent.Reason.Mouse and not chosen:
            self._click(QPointF(event.pos()), adding=False)
        self.session.menu_requested.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self.session.current_image
        if key in ARROWS and self.mosaic:
            image = 0 if current is None else self.mosaic.step(current, *ARROWS[key])
            extending = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._select(united([image]), extending)
            column, row = self.mosaic.cells[image].tolist()
            if not QRectF(self.rect()).contains(self.cell(column, row)):
                self.look_at(QPointF(column + 0.5, row + 0.5))
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(1 / ZOOM_STEP if key == Qt.Key.Key_Minus else ZOOM_STEP)
        elif key == Qt.Key.Key_0:
            self.fit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and current is not None:
            self.session.viewer_requested.emit(None)
        elif key == Qt.Key.Key_Escape:
            self._select(NO_IMAGES, adding=False)
        else:
            event.ignore()

    def _click(self, point: QPointF, adding: bool) -> None:
        session, image = self.session, self.image_at(point)
        if group := session.successor(self.group_at(point.toPoint())):
            session.select_groups(list(dict.fromkeys([*(session.selected_groups if adding else ()), group])))
        elif image is not None and adding and self._has(image):
            session.select_images(without(session.selection, united([image])))
        else:
            self._select(NO_IMAGES if image is None else united([image]), adding)

    def _has(self, image: int) -> bool:
        return image in self.session.selection

    def _select(self, images: Indices, adding: bool) -> None:
        session = self.session
        current = int(images[0]) if len(images) else None
        homes = session.arrangement.groups_of(current) if session.arrangement and current is not None else []
        alone = len(images) == 1 and not adding
        chosen = united(session.selection, images) if adding else images
        session.select_images(chosen, current, homes[0] if homes and alone else None)
