"""What parts are my pictures made of, and what goes with what?"""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.contexts.gallery import Gallery, Shelf
from msnn_gui.qt.tabs.contexts.inspector import Inspector
from msnn_gui.qt.tabs.contexts.sidebar import Sidebar
from msnn_gui.qt.tabs.contexts.state import ContextsState
from msnn_gui.qt.tabs.contexts.toolbar import Toolbar
from msnn_gui.qt.tabs.contexts.view_model import Exhibit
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
from msnn_gui.qt.widgets.progress_strip import ProgressStrip
from msnn_gui.qt.widgets.segments import Segments

VIEWS = {
    "Regions": "Each context's regions, cut out of their images",
    "Features": "The kinds of region in each context, with how often each appears there",
    "Images": "The images that have regions in each context",
}
INTRODUCTION = (
    "Each picture is cut into regions of one colour and texture. Kinds of region that keep the same company make a"
    " context, such as sand, surf and parasols.\n"
    "This is done once for each image, and you can use the other tabs meanwhile."
)


class ContextsTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._followed: int | None = None  # the image that was current in the other tabs when this one last looked
        self.state = state = ContextsState(self, session, self._others_are_busy)
        self.toolbar, self.sidebar = Toolbar(state), Sidebar(state)
        self.view, self.summary = Segments(VIEWS), ElidedLabel(role="muted")
        self.gallery = explained(Gallery(state, 92, 2), "Contents of the contexts", "Arrow keys move, and Enter picks.")
        self.inspector = Inspector(state)
        self.resume = button("Continue", "Go on from where the work stopped", state.resume, "primary")
        self.empty = EmptyState(self.resume)
        self.progress, refreshing = (ProgressStrip(state.finding, state.reading, state.grouping) for _ in range(2))
        exporting = ProgressStrip(self.toolbar.job)
        self.progress.cancelled.connect(state.stop)
        refreshing.cancelled.connect(state.stop)
        exporting.cancelled.connect(lambda: self._warn("The export was stopped, so its folder is incomplete."))
        self.warning = label(wrap=True)
        dismiss = icon_button("close", "Dismiss", "Hide this message", lambda: self._warn(""))
        self._banner = framed(row(self.warning, dismiss, margins=(14, 4, 8, 4)), "banner")
        self._banner.hide()

        strip = row(self.view, self.summary, None, refreshing, exporting, spacing=12, margins=(16, 7, 12, 7))
        self._panes = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        middle = framed(column(framed(strip, "strip"), self.gallery, spacing=0), "canvas")
        for pane, stretch in ((self.sidebar, 0), (middle, 3), (self.inspector, 1)):
            self._panes.addWidget(pane)
            self._panes.setStretchFactor(self._panes.count() - 1, stretch)
        self._panes.setSizes([256, 594, 428])
        self._pages = QStackedWidget()
        self._pages.addWidget(framed(column(None, self.empty, row(None, self.progress, None), None)))
        self._pages.addWidget(self._panes)
        layout = column(self.toolbar, self._banner, self._pages, spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

        self.view.chosen.connect(self._show_shelves)
        self.gallery.picked.connect(state.pick)
        self.sidebar.contexts.chosen.connect(self.gallery.scroll_to)
        self.inspector.context_chosen.connect(self.gallery.scroll_to)
        state.exhibit_changed.connect(self._show_shelves)
        state.changed.connect(self._show_page)
        state.warned.connect(self._warn)
        session.collection_changed.connect(self._start_afresh)
        state.changed.emit()

    def show_image(self, image: int) -> None:
        """Outline this image's regions, as soon as there are any."""
        self._followed = self._session.current_image
        self.state.pick_image(image)
        if self.state.exhibit and self.state.region is not None:
            self.gallery.scroll_to(self.state.exhibit.context(self.state.region))

    def showEvent(self, event: QShowEvent) -> None:
        self.state.set_active(True)
        if (image := self._session.current_image) is not None and image != self._followed:
            self.show_image(image)

    def hideEvent(self, event: QHideEvent) -> None:
        self._followed = self._session.current_image
        self.state.set_active(False)

    def _others_are_busy(self) -> bool:
        jobs = {*self.window().findChildren(Job), *self._session.findChildren(Job)}
        return any(job.busy for job in jobs.difference(self.findChildren(Job)))

    def _start_afresh(self) -> None:
        self._followed = None
        self._warn("")

    def _warn(self, text: str) -> None:
        self.warning.setText(text)
        self._banner.setVisible(bool(text))

    def _show_page(self) -> None:
        state = self.state
        self._pages.setCurrentIndex(state.exhibit is not None)
        self.resume.setVisible(state.stopped)
        if state.exhibit:
            if state.problem:
                self._warn(state.problem)
        elif not self._session.collection:
            self.empty.say("No folder is open", "Open one to see what its pictures are made of.", "folder")
        elif state.stopped:
            self.empty.say("Stopped", state.problem or "The regions found so far are kept.", "info")
        elif state.regions and not state.grouping.busy:
            advice = "They will teach the scene parser. To go on without them, learn from subfolders or a labels table."
            self.empty.say("Waiting for the clusters", advice, "info")
        else:
            self.empty.say("What are your pictures made of?", INTRODUCTION, "lasso")

    def _show_shelves(self) -> None:
        exhibit, kind = self.state.exhibit, self.view.current.lower().removesuffix("s")
        shelves = [_shelf(exhibit, kind, context) for context in range(len(exhibit.names))] if exhibit else []
        self.gallery.show_shelves(shelves, keep_place=True)
        if exhibit:
            features = counted(len(exhibit.relations.appearances), "feature")
            self.summary.setText(
                f"{counted(len(exhibit.regions), 'region')} · {features} · {counted(len(shelves), 'context')}"
            )


def _shelf(exhibit: Exhibit, kind: str, context: int) -> Shelf:
    regions = exhibit.shelves[kind][context]

    def how_often(position: int) -> str:
        return f"×{exhibit.relations.appearances[exhibit.feature(regions[position]), context]:,}"

    badge = how_often if kind == "feature" else None
    return Shelf(exhibit.names[context], counted(len(regions), kind), regions, kind, context, badge)
