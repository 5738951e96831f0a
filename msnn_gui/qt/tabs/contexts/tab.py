"""What parts are my pictures made of, and what goes with what?"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLineEdit, QMenu, QSplitter, QStackedWidget

from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.contexts import sections
from msnn_gui.qt.tabs.contexts.inspector import Inspector
from msnn_gui.qt.tabs.contexts.method import Method
from msnn_gui.qt.tabs.contexts.model import ContextsModel
from msnn_gui.qt.tabs.contexts.parts_map import MapView
from msnn_gui.qt.tabs.contexts.region_grid import RegionGrid
from msnn_gui.qt.widgets.basic import (
    ElidedLabel,
    EmptyState,
    button,
    column,
    explained,
    framed,
    row,
    rule,
    show_dialog,
    tooltip,
)
from msnn_gui.qt.widgets.disclosure import Disclosure
from msnn_gui.qt.widgets.panel import Panel
from msnn_gui.qt.widgets.progress_strip import ProgressStrip
from msnn_gui.qt.widgets.rows import Rows, rows_view
from msnn_gui.qt.widgets.segments import Segments
from msnn_gui.workspace.contexts.choices import rename_part
from msnn_gui.workspace.terms.parts import WithParts

if TYPE_CHECKING:
    from msnn_gui.context_pipeline import Discovery

VIEWS = {
    "Contexts": "Parts that keep the same company",
    "Map": "The commonest parts of the whole folder, linked to their usual company",
    "Images": "The pictures in each context, or those that answer your question",
    "Out of place": "Regions that are unusual in their company, such as a boat in a street",
}
EXPORTS = {
    "": ("Tables…", "contexts.json, and regions.csv with a row for each region"),
    "masks": ("Tables and masks…", "Also a PNG for each image, whose pixel values number its regions"),
    "cut-outs": ("Tables and cut-outs…", "Also a folder for each context, with its regions as transparent PNGs"),
}
INTRODUCTION = (
    "Each is cut into parts, such as sky, sand and parasol, to show what goes with what. A sample comes first."
)
ASK = "Keep the images that have some parts and lack others, in every tab. Press Enter."


class ContextsTab(Panel):
    def __init__(self, session: Session) -> None:
        self.model = model = ContextsModel.of(session)
        super().__init__(session, model.found_changed, session.matches_changed)
        self._followed: int | None = None  # the image whose regions were last asked for
        self._oddness: object = None
        self.view, self.export_job = Segments(VIEWS), Job(self)
        self.question = explained(
            QLineEdit(placeholderText="Ask by parts: horse + water, or sky without buildings"), "Ask by parts", ASK
        )
        self.export = button(
            "Export regions", "Write regions and contexts in a new folder", lambda: None, icon="export"
        )
        self.export.setMenu(menu := QMenu(self, toolTipsVisible=True))
        for extra, (title, tip) in EXPORTS.items():
            menu.addAction(title, partial(self._export, extra)).setToolTip(tooltip(tip))

        self.rows = Rows("Part", "Images")
        self.parts = rows_view(self.rows, "Parts", "Pick one for the contexts that it lives in.")
        header = self.parts.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, header.ResizeMode.Stretch)
        header.resizeSection(1, 64)
        self.parts.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.parts.setStyleSheet("QTableView { border: none; background: transparent; }")
        self.parts.setSelectionMode(self.parts.SelectionMode.SingleSelection)
        self.method = Method(model)
        self.disclosure = Disclosure("Method", "The paper's controls and measures", self.method)
        self.name, self.company = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.add = button("With", "Keep the images that have this part", lambda: model.narrow(model.part or 0, True))
        self.drop = button("Without", "Keep the images that lack it", lambda: model.narrow(model.part or 0, False))
        self.rename = button("Rename…", "Give this part another name, or another part's to join them", self._rename)
        self.back = button("All parts", "Go back to every context", lambda: model.pick(None), "link")
        names = column(self.name, self.company, spacing=0)
        self._heading = framed(
            row(names, None, self.add, self.drop, self.rename, self.back, spacing=4, margins=(16, 8, 10, 8)), "strip"
        )
        self.grid, self.map, self.inspector = (
            RegionGrid(session, "Parts by context", 96, 1),
            MapView(model),
            Inspector(model),
        )
        self.empty, self._middle = EmptyState(), QStackedWidget()
        for page in (self.empty, self.grid, self.map):
            self._middle.addWidget(page)
        self._side = framed(column(row(self.parts, margins=(8, 4, 2, 0)), rule(), self.disclosure, spacing=0))
        panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane in (self._side, framed(column(self._heading, self._middle, spacing=0), "canvas"), self.inspector):
            panes.addWidget(pane)
        panes.setStretchFactor(1, 1)
        panes.setSizes([256, 654, 370])

        self.summary = ElidedLabel(role="muted")
        self.resume = button("Continue", "Go on from where the work stopped", model.resume, "link")
        self.progress = ProgressStrip(*(model.jobs[name] for name in ("named", "parsed", "oddness")), cancel=model.stop)
        exporting = ProgressStrip(self.export_job)
        self._note = framed(row(self.summary, self.resume, None, margins=(14, 3, 12, 3)), "banner")
        bar = row(self.view, self.question, self.progress, exporting, self.export, spacing=12, margins=(12, 7, 12, 7))
        self.setLayout(layout := column(framed(bar, "bar"), panes, self._note, spacing=0))
        layout.setStretch(1, 1)

        self.view.chosen.connect(self.refresh)
        self.question.returnPressed.connect(self._ask)
        self.parts.selectionModel().currentRowChanged.connect(
            lambda now: model.pick(now.row()) if now.isValid() else None
        )
        for again in (self.parts.clicked, self.parts.activated):
            again.connect(lambda index: model.pick(index.row()))
        self.disclosure.toggled.connect(partial(model.want, "measures"))
        self.grid.region_picked.connect(self.inspector.show_region)
        self.export_job.failed.connect(session.notified)
        exporting.cancelled.connect(
            lambda: session.notified.emit("The export was stopped, so its folder is incomplete.")
        )
        model.part_picked.connect(lambda: self.view.choose("Contexts"))
        model.asked.connect(lambda: self.view.choose("Images"))
        model.found_changed.connect(self._take_found)
        model.changed.connect(self._show_state)
        session.request_changed.connect(self._show_question)
        self._take_found()
        self._show_question()

    def show_image(self, image: int) -> None:
        """Outline this image's regions, as soon as it has any."""
        self._followed = image
        if self.model.found and (regions := self.model.found.regions.of(image)):
            self._followed = None
            self.inspector.show_region(regions.start)

    def showEvent(self, event: QShowEvent) -> None:
        self.model.want("found")
        self.model.want("measures", self.disclosure.is_open)
        super().showEvent(event)
        if self.session.current_image is not None:
            self.show_image(self.session.current_image)

    def forget(self) -> None:
        self._followed = None
        self.grid.fill([])

    def refresh(self) -> None:
        found, part, view, matches = self.model.found, self.model.part, self.view.current, self.session.matches
        self._heading.setVisible(part is not None and view == "Contexts")
        with QSignalBlocker(self.parts.selectionModel()):
            self.parts.selectionModel().clear() if part is None else self.parts.selectRow(part)
        self.parts.viewport().update()
        if not found or found.regions.collection is not self.session.collection:
            return
        shown = matches.mask if matches else np.ones(len(found.regions.collection.pictures), bool)
        if view == "Map":
            self.job.start(lambda _: sections.parts_map(found), self.map.show_map)
            self._middle.setCurrentWidget(self.map)
        elif view == "Images":
            ranked = (matches.ranked_by.title, matches.images) if matches and matches.ranked_by else None
            if not ranked and matches and (term := matches.filter.find(WithParts)):
                ranked = term.title, term.images
            self._list(partial(sections.whole_images, found, shown, ranked), 2)
        elif view == "Out of place":
            self.model.want("oddness")
            regions, oddness = self.model.runner.values.get("oddness", (None, None))
            self._list(partial(sections.out_of_place, found, oddness, shown) if regions is found.regions else list, 2)
        elif part is None:
            self._list(partial(sections.by_context, found, shown))
        else:
            self.name.setText(found.parts.names[part])
            company = found.parts.spelt(found.parts.company(part, 5))
            self.company.setText(company and f"goes with {company}")
            self._list(partial(sections.of_part, found, part, shown))

    def _list(self, shelves: Callable[[], list[sections.Shelf]], lines: int = 1) -> None:
        def show(made: list[sections.Shelf]) -> None:
            self.grid.fill(made, topic, lines)
            self._middle.setCurrentWidget(self.grid if self.grid.shelves else self.empty)
            if shelves is list:
                self.empty.say("Looking for what is out of place", "Each region is compared with its like.", "lasso")
            elif not self.grid.shelves:
                self.empty.say(
                    "Nothing to show", "No image passes the filter here." if self.session.matches else "", "info"
                )
            elif not self.inspector.is_picked:
                self.inspector.show_region(int(self.grid.shelves[0][1][0]), picked=False)

        topic = self.view.current, self.model.part
        self.job.start(lambda _: shelves(), show)

    def _take_found(self) -> None:
        """Regions are numbered anew, so the picked one is found again by its image and its number there."""
        found, image = self.model.found, self.inspector.image
        old, region = image.parts and image.parts.regions, image.region if self.inspector.is_picked else None
        self.job.cancel()
        self.map.show_map(None)
        self.inspector.show_region(None)
        if not (found and old is found.regions):
            self.grid.fill([])
        names = zip(found.parts.names, found.parts.counts, strict=True) if found else ()
        self.rows.show([(name, f"{count:,}") for name, count in names])
        if found and old and region is not None and old.collection is found.regions.collection:
            self.inspector.show_region(int(found.regions.starts[old.images[region]]) + old.number(region))
        if self._followed is not None:
            self.show_image(self._followed)
        for widget in (self.view, self.question, self.export):
            widget.setEnabled(found is not None)
        for pane in (self._side, self.inspector):
            pane.setVisible(found is not None)
        self._changed()

    def _show_state(self) -> None:
        model, found, values = self.model, self.model.found, self.model.runner.values
        notes = [model.problem, values["parsed"].problem if "parsed" in values else ""]
        if found:
            seen, count = len(found.regions.covered), len(found.regions.collection.pictures)
            if seen < count:
                notes.append(f"This is from a sample of {seen:,} images.")
            if not found.parts.naming.by_model:
                notes.append("With the SigLIP 2 model, parts get names such as “sky” and “wheel”.")
        else:
            waiting = "named" in values and model.runner.choices.teacher == "clusters" and not self.session.arrangement
            self.empty.say(
                "Waiting for the clusters" if waiting else "What are your pictures made of?", INTRODUCTION, "lasso"
            )
            self._middle.setCurrentWidget(self.empty)
        self.summary.setText(" ".join(notes))
        self.resume.setVisible(model.runner.stopped)
        self._note.setVisible(any(notes) or model.runner.stopped)
        if self._oddness is not values.get("oddness"):
            self._oddness = values.get("oddness")
            self._changed()

    def _show_question(self) -> None:
        term = self.session.filter.find(WithParts)
        if not self.question.isModified():
            self.question.setText(str(term.question) if term else "")

    def _ask(self) -> None:
        self.question.setModified(False)
        self.model.ask(self.question.text())
        if self.session.filter.find(WithParts):
            self.view.choose("Images")

    def _rename(self) -> None:
        assert self.model.found and self.model.part is not None
        given = self.model.found.parts.given_names(self.model.part)
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Rename part")
        dialog.setLabelText("Name. Leave it empty for the one that it was given.")
        dialog.setTextValue(self.name.text())
        dialog.textValueSelected.connect(
            lambda name: self.session.edit("Rename part", lambda edits: rename_part(edits, given, name))
        )
        show_dialog(dialog)

    def _export(self, extra: str) -> None:
        def write(found: "Discovery", progress: Progress) -> str:
            from msnn_gui.context_exports import export_folder

            progress.report("Exporting")
            export = export_folder(found, Path(parent), extra)
            export.run(progress)
            return export.summary

        found = self.model.found
        assert found
        if len(found.regions.covered) < len(found.regions.collection.pictures):
            self.session.notified.emit(
                "Only a sample has been cut into regions so far. Export when all the images have."
            )
        elif parent := QFileDialog.getExistingDirectory(
            self, "Export into a new folder inside…", str(found.regions.collection.folder.parent)
        ):
            self.export_job.follow(partial(write, found), self.session.notified.emit)
