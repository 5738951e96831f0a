"""The current image's nearest neighbours under each source."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from msnn_gui.progress import Progress
from msnn_gui.project.edits import NO_IMAGES
from msnn_gui.qt import theme
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import column, explained, framed, label
from msnn_gui.qt.widgets.panel import ARROWS, RIGHT, Drawing, Panel, fill, outline, picture_tip, tick, write
from msnn_gui.sources.catalogue import describe

if TYPE_CHECKING:
    from msnn_gui.explore.evidence import Neighbours

ACROSS = 5
GAP = 4
HEADING = 24


class WhyImage(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.selection_changed)
        self.summary = label(role="muted", wrap=True)
        self.rows = explained(NeighbourRows(session), "Nearest neighbours", "Click an image to go to it")
        self._body = framed(column(label("Why this image?", "heading"), self.summary, self.rows, spacing=4))
        self.setLayout(column(self._body))
        self.forget()

    def forget(self) -> None:
        self.rows.set_rows([], False)
        self._body.hide()

    def refresh(self) -> None:
        session = self.session
        analysis, scores, image = session.analysis, session.scores, session.current_image
        if analysis is None or scores is None or image is None or session.arrangement is None:
            self.job.cancel()
            self.forget()
            return
        group = session.current_group or next(iter(session.arrangement.groups_of(image)), None)
        sources = list(dict.fromkeys([*(group.sources if group else ()), *reversed(scores.sources)]))
        marks = f"Ticks mark members of “{group.name}”." if group else "It is in no cluster."

        def explain(_: Progress) -> "list[Neighbours]":
            from msnn_gui.explore.evidence import explain_image

            return explain_image(analysis, image, sources, group.members if group else NO_IMAGES)

        def show(rows: "list[Neighbours]") -> None:
            self.summary.setText(f"Its nearest images under each source. {marks}")
            self.rows.set_rows(rows, group is not None)
            self._body.show()

        self.job.start(explain, show)


class NeighbourRows(Drawing):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: list[Neighbours] = []
        self._in_cluster = False
        self._cursor = (0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_rows(self, rows: "list[Neighbours]", in_cluster: bool) -> None:
        self.rows, self._in_cluster = rows, in_cluster
        self.setAccessibleDescription("; ".join(f"{describe(r.source).title}: {self._note(r)}" for r in rows))
        self._fit()
        self.update()

    def cell(self, row: int, place: int) -> QRect:
        side = min((self.width() - 2 + GAP) // ACROSS - GAP, 72)
        return QRect(1 + place * (side + GAP), row * (side + HEADING + GAP) + HEADING, side, side)

    def draw(self, painter: QPainter) -> None:
        colours, collection = theme.colours(), self._session.collection
        for number, row in enumerate(self.rows if collection else ()):
            source = describe(row.source)
            heading = QRect(1, self.cell(number, 0).top() - HEADING, self.width() - 3, HEADING)
            title = heading.adjusted(0, 0, -heading.width() * 11 // 20, 0)
            write(painter, title, source.title, theme.modality_colour(source.modality), scale=0.92, bold=True)
            write(painter, heading, self._note(row), colours.muted, RIGHT, 0.9)
            for place in range(ACROSS):
                box = self.cell(number, place)
                if collection is None or place >= len(row.images):
                    fill(painter, box, theme.faded(colours.raised, 0.5), 3)
                    continue
                painter.setOpacity(0.55 if self._in_cluster and not row.inside[place] else 1)
                self._session.thumbnails.paint(self, painter, box, collection.pictures[row.images[place]])
                painter.setOpacity(1)
                if row.inside[place]:
                    badge = QRect(box.right() - 15, box.bottom() - 15, 14, 14)
                    fill(painter, badge, colours.accent, 7)
                    tick(painter, badge.center() + QPoint(1, 1), theme.LIGHT.canvas)
        if self.hasFocus() and self.rows:
            outline(painter, self.cell(*self._cursor), colours.link, 3)

    def tip_at(self, point: QPoint) -> str:
        image, collection = self._image_at(point), self._session.collection
        return picture_tip(self._session, image) if image is not None and collection else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._go_to(self._image_at(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and self.rows:
            right, down = ARROWS[event.key()]
            self._cursor = (self._cursor[0] + down) % len(self.rows), (self._cursor[1] + right) % ACROSS
            self.update()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._go_to(self._image_at(self.cell(*self._cursor).center()))
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(self.cell(len(self.rows), 0).top() - HEADING)

    def _note(self, row: "Neighbours") -> str:
        if not len(row.images):
            return "nothing to compare"
        return f"{row.inside.sum()} of {len(row.images)} in the cluster" if self._in_cluster else ""

    def _image_at(self, point: QPoint) -> int | None:
        for number, row in enumerate(self.rows):
            for place, image in enumerate(row.images[:ACROSS].tolist()):
                if self.cell(number, place).contains(point):
                    return image
        return None

    def _go_to(self, image: int | None) -> None:
        if image is not None:
            self._session.reveal_image(image)
