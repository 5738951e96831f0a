"""Keeps the user's place while the same folder is read again, which renumbers its images."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject

from msnn_gui.qt.grid.canvas import GridCanvas
from msnn_gui.qt.grid.geometry import HEADER
from msnn_gui.qt.session import Session

WITNESSES = 12  # images by which a cluster is known again


class _Mark(NamedTuple):
    folder: Path
    files: set[str]
    depth: int  # how far their section had scrolled past the top
    unfolded: bool


class Bookmark(QObject):
    def __init__(self, grid: GridCanvas, session: Session) -> None:
        super().__init__(grid)
        self._grid, self._workspace, self._listing = grid, session.workspace, session.listing
        self._mark: _Mark | None = None
        session.opener.leaving.connect(self._note)
        session.listing.changed.connect(self._return)

    def _note(self) -> None:
        grid, collection = self._grid, self._workspace.collection
        section = grid.cells.section_at(grid.top + HEADER)
        if collection and self._listing.shows_clusters and grid.top and section is not None:
            members = self._listing.sections[section].members
            files = {collection.pictures[image].file for image in members[:WITNESSES]}
            unfolded = grid.cells.can_fold(section) and grid.cells.shown(section) == len(members)
            self._mark = _Mark(collection.folder, files, grid.top - grid.cells.span(section)[0], unfolded)

    def _return(self) -> None:
        grid, collection, mark = self._grid, self._workspace.collection, self._mark
        if not (mark and collection and self._listing.shows_clusters):
            return
        self._mark = None
        if collection.folder != mark.folder:
            return
        images = [image for image, picture in enumerate(collection.pictures) if picture.file in mark.files]
        if homes := [place.section for place in map(self._listing.locate, images) if place]:
            section = int(np.bincount(homes).argmax())
            if mark.unfolded:
                grid.unfold(section, True)
            top, bottom = grid.cells.span(section)
            grid.scroll_to(min(top + mark.depth, bottom - HEADER))
