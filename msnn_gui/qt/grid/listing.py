"""What the grid and the side list hold: clusters, search results, or the pictures that are still arriving."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.model import Picture
from msnn_gui.qt.grid.geometry import Place
from msnn_gui.qt.workspace import Workspace

if TYPE_CHECKING:
    from msnn_gui.project.arrangement import Group

UNCLUSTERED = "In no cluster"


class Section(NamedTuple):
    title: str
    members: Indices
    group: "Group | None" = None


@dataclass(frozen=True, eq=False)
class Results:
    title: str
    sections: tuple[Section, ...]

    @property
    def images(self) -> Indices:
        return np.concatenate([section.members for section in self.sections])


class Listing(QObject):
    about_to_change = Signal()
    replaced = Signal()  # for the views, which must agree with the listing before anything resizes or paints them
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.pictures: Sequence[Picture] = ()
        self.clusters: list[Section] = []  # those that pass the filter, then the images in no cluster
        self.sections: list[Section] = []  # what the grid shows
        self.results: Results | None = None
        self.source_filter = ""
        self._arrived: list[Picture] = []
        self._arrivals = QTimer(self, singleShot=True, interval=100)
        self._arrivals.timeout.connect(self._rebuild)
        workspace.collection_changed.connect(self._start_afresh)
        workspace.arrangement_changed.connect(self._rebuild)

    @property
    def shows_clusters(self) -> bool:
        return self.sections is self.clusters

    def add_pictures(self, pictures: Sequence[Picture]) -> None:
        self._arrived.extend(pictures)
        if not self._arrivals.isActive():
            self._arrivals.start()

    def show_results(self, results: Results | None) -> None:
        if results is not self.results:
            self.results = results
            self._rebuild()

    def filter_by(self, source: str) -> None:
        """Keep the clusters that this source holds together. Choosing it again, or "", shows all."""
        self.source_filter = "" if source == self.source_filter else source
        self._rebuild()

    def position_of(self, group: "Group | None") -> int | None:
        """Among `clusters`."""
        return next((n for n, section in enumerate(self.clusters) if group and section.group is group), None)

    def locate(self, image: int, group: "Group | None" = None) -> Place | None:
        """Where the grid has this image: in `group` if it is there, and else in its best cluster."""
        candidates: Sequence[int | None] = range(len(self.sections))
        if self.shows_clusters and (arrangement := self._workspace.arrangement):
            best = arrangement.groups[arrangement.labels[image]] if arrangement.labels[image] >= 0 else None
            candidates = [self.position_of(group), self.position_of(best), *candidates[-1:]]
        for section in candidates:
            if section is not None and len(found := np.flatnonzero(self.sections[section].members == image)):
                return Place(section, int(found[0]))
        return None

    def cursor(self) -> Place | None:
        """Where the current image is, or the header of the current cluster."""
        workspace = self._workspace
        if workspace.current_image is not None:
            return self.locate(workspace.current_image, workspace.current_group)
        section = self.position_of(workspace.current_group) if self.shows_clusters else None
        return None if section is None else Place(section)

    def _start_afresh(self) -> None:
        self.results, self.source_filter, self._arrived = None, "", []
        self._rebuild()

    def _rebuild(self) -> None:
        self.about_to_change.emit()
        collection, arrangement = self._workspace.collection, self._workspace.arrangement
        self.pictures = collection.pictures if collection else self._arrived
        self.clusters = []
        if arrangement:
            wanted = self.source_filter
            groups = [group for group in arrangement.groups if not wanted or wanted in group.sources]
            self.clusters = [Section(group.name, group.members, group) for group in groups]
            if len(arrangement.unclustered) and not wanted:
                self.clusters.append(Section(UNCLUSTERED, arrangement.unclustered))
        if self.results:
            self.sections = [section for section in self.results.sections if len(section.members)]
        elif arrangement:
            self.sections = self.clusters
        else:
            everything = Section("Not grouped yet", np.arange(len(self.pictures), dtype=np.int32))
            self.sections = [everything] if self.pictures else []
        self.replaced.emit()
        self.changed.emit()
