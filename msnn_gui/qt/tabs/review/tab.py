"""The Review tab: duplicates, images that fit nowhere, and doubtful captions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.project import operations
from msnn_gui.project.edits import NO_IMAGES, without
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.review.sets import CELL_HEIGHT, CELL_WIDTH, SetCells, SetsModel
from msnn_gui.qt.widgets.basic import EmptyState, button, column, framed, label, row
from msnn_gui.qt.widgets.panel import Panel
from msnn_gui.qt.widgets.progress_strip import ProgressStrip
from msnn_gui.qt.widgets.segments import Segments
from msnn_gui.qt.widgets.table import Index, plain_table

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis


@dataclass(frozen=True)
class Kind:
    title: str
    hint: str
    none: str
    badge: str = ""


IDENTICAL = Kind("Identical", "The very same file, more than once.", "No identical files", "Keep")
NEAR = Kind("Near copies", "The same picture, resized or saved again. The largest is first.", "No near copies", "Keep")
SIMILAR = Kind("Similar shots", "Different pictures that look much alike, as in a burst.", "No very similar shots")
NOWHERE = Kind("Fit nowhere", "Images that are in no cluster at these settings.", "Every image is in a cluster")
ODD = Kind(
    "Odd captions",
    "Captions unlike those of the look-alikes beside them, the most doubtful first. Some will be right.",
    "No odd captions found",
    "Check",
)
KINDS = (IDENTICAL, NEAR, SIMILAR, NOWHERE, ODD)

Findings = dict[Kind, Sequence[Indices]]


class ReviewPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.analysis_changed, session.arrangement_changed)
        self.kind, self._picked = IDENTICAL, False
        self.findings: Findings = {}
        self._asked: tuple[Analysis | None] | None = None
        self.model = SetsModel(session, self)
        tip = "Select images as in the grid. Double-click one to see it large."
        self.table = plain_table(self.model, SetCells(self.model, self), "Images to review", tip, CELL_HEIGHT)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setDefaultSectionSize(CELL_WIDTH)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.selectionModel().selectionChanged.connect(self._select)
        self.table.activated.connect(self._view)
        self.table.customContextMenuRequested.connect(self._menu)
        session.selection_changed.connect(self.table.viewport().update)

        self._segments = Segments({kind.title: kind.hint for kind in KINDS})
        self._segments.chosen.connect(lambda title: self.pick(next(kind for kind in KINDS if kind.title == title)))
        self.tabs = {kind: self._segments.buttons[kind.title] for kind in KINDS}
        self._hint = label(role="hint", wrap=True)
        self.select_button = button("Select extras", "Select all but the first of each set", self._select_extras)
        self.check_button = button(
            "Select them all", "Select every image marked Check, to make a cluster of them", self._select_doubtful
        )
        self.aside_button = button(
            "Set extras aside",
            "Take all but the first of each set out of the clusters. No file is deleted, and you can undo it.",
            lambda: session.edit_clusters(
                "Set extra copies aside", lambda seen: operations.remove(seen, self._extras())
            ),
        )
        progress = ProgressStrip(self.job)
        progress.cancelled.connect(self._show)
        self._retry = button("Look again", "Carry on from where it stopped", self._search)
        self._empty = EmptyState(self._retry)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.table)
        actions = row(self._hint, self.check_button, self.select_button, self.aside_button)
        actions.setStretch(0, 1)
        bar = framed(column(row(self._segments, None), actions, progress, margins=(12, 8, 12, 8)), "strip")
        self.setLayout(column(bar, framed(column(self._pages, margins=(4, 0, 0, 0)), "canvas"), spacing=0))
        self._pages.setSizePolicy(self.table.sizePolicy())

    def forget(self) -> None:
        self.findings, self._asked, self._picked = {}, None, False
        self._show()

    def refresh(self) -> None:
        session = self.session
        if session.arrangement:
            self.findings[NOWHERE] = [without(session.arrangement.unclustered, session.arrangement.edits.removed)]
        if self._asked != (session.analysis,):
            self._search()
        self._show()

    def pick(self, kind: Kind) -> None:
        self.kind, self._picked = kind, True
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def _search(self) -> None:
        collection, cache, analysis = self.session.collection, self.session.cache, self.session.analysis
        if collection is None or cache is None:
            return
        self._asked, known = (analysis,), NEAR in self.findings

        def search(progress: Progress) -> Findings:
            from msnn_gui.explore.duplicates import find_duplicates, identical_files
            from msnn_gui.explore.odd_captions import odd_captions

            # The quick lists go ahead, so that there is something to review while every picture is compared.
            if not known:
                self.job.post(progress, self._take, {IDENTICAL: identical_files(collection)})
            if analysis:
                self.job.post(progress, self._take, {ODD: odd_captions(analysis, progress)})
            if known:
                return {}
            found = find_duplicates(collection, cache, progress)
            return {NEAR: found.near, SIMILAR: found.similar}

        self.job.start(search, self._take)
        self._show()

    def _take(self, findings: Findings) -> None:
        self.findings |= findings
        if NEAR in self.findings and not self._picked:
            self.kind = next((kind for kind in KINDS if self._count(kind)), IDENTICAL)
        self._show()

    def _count(self, kind: Kind) -> int:
        sets = self.findings.get(kind, ())
        return sum(map(len, sets)) if kind is NOWHERE else len(sets)

    def _show(self) -> None:
        kind, sets = self.kind, self.findings.get(self.kind, ())
        for each, tab in self.tabs.items():
            tab.setText(f"{each.title} · {self._count(each):,}" if each in self.findings else each.title)
        self._segments.mark(kind.title)
        collection, analysis = self.session.collection, self.session.analysis
        self.tabs[ODD].setVisible(bool(collection and collection.captions.origins))
        self._hint.setText(kind.hint)
        self.model.badge, self.model.captioned = kind.badge, kind is ODD
        across = max((self.width() - 18) // CELL_WIDTH, 1)
        if sets is not self.model.sets or across != self.model.across:
            self.model.set_sets(sets, across)
        self.table.viewport().update()
        for action in (self.select_button, self.aside_button):
            action.setVisible(kind in (IDENTICAL, NEAR) and bool(sets))
        self.check_button.setVisible(kind is ODD and bool(sets))
        self.aside_button.setEnabled(self.session.arrangement is not None)
        stopped = kind not in self.findings and self._asked is not None and not self.job.busy and kind is not NOWHERE
        self._retry.setVisible(stopped)
        if kind is ODD and analysis and analysis.complete and "subject" not in analysis.sources:
            self._empty.say("Captions were not checked", "That takes the Subject source and its model.", "info")
        elif kind in self.findings:
            self._empty.say(kind.none, icon="similar")
        else:
            self._empty.say("The search was stopped" if stopped else "Looking…", icon="search")
        self._pages.setCurrentWidget(self.table if self._count(kind) else self._empty)

    def _extras(self) -> Indices:
        return np.concatenate([NO_IMAGES, *(images[1:] for images in self.model.sets)])

    def _select_extras(self) -> None:
        self.table.selectionModel().reset()
        self.session.select_images(self._extras())

    def _select_doubtful(self) -> None:
        self.table.selectionModel().reset()
        self.session.select_images([images[0] for images in self.model.sets])

    def _select(self) -> None:
        self._picked = True  # a list that arrives later must not replace the one being worked on
        spans = self.table.selectionModel().selection().toList()
        rows = ((span, row) for span in spans for row in range(span.top(), span.bottom() + 1))
        images = np.concatenate([NO_IMAGES, *(self.model.images_in(row)[s.left() : s.right() + 1] for s, row in rows)])
        current = self.model.image_at(self.table.currentIndex())
        self.session.select_images(images, current if current in images else None)

    def _view(self, index: Index) -> None:
        if self.model.image_at(index) is not None:
            self.session.viewer_requested.emit(None)

    def _menu(self, point: QPoint) -> None:
        self.session.menu_requested.emit(self.table.viewport().mapToGlobal(point))
