"""What the Clusters tab holds: the clusters, what a term ranked, or the pictures that are still arriving."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.model import Picture
from msnn_gui.qt.grid.geometry import Place
from msnn_gui.qt.grid.listing import Cell, Listing, Section
from msnn_gui.qt.session import Session
from msnn_gui.workspace.filter import Matches, Term
from msnn_gui.workspace.outline import Outline

UNCLUSTERED = "In no cluster"
SET_ASIDE = "Set aside"


class MainListing(Listing):
    """Features add to the three tables, and call `rebuild` when their own choices change."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.presenters: dict[type[Term], Callable[[Any, Matches], Sequence[Section]]] = {}  # for terms that rank
        self.orders: dict[str, Callable[[Indices], Indices]] = {}  # sort or thin a section, by name in order of name
        self.decorators: dict[str, Callable[[int, Cell], Cell]] = {}  # add to an image's cell
        self.under: Callable[[int], str] | None = None  # a line of text for each image
        self.clusters: list[Section] = []  # what passes the terms that do not rank
        self.narrowing: Matches | None = None  # those terms
        self._arrived: list[Picture] = []
        self._sources: tuple[object, ...] = ()
        self._outline: Outline | None = None
        self._whole: list[Section] = []  # its sections, unfiltered
        self._arrivals = QTimer(self, singleShot=True, interval=100)
        self._arrivals.timeout.connect(self.rebuild)
        session.pictures_arrived.connect(self._add_pictures)
        session.folder_changed.connect(self._start_afresh)
        session.about_to_change.connect(self.about_to_change)
        session.changed.connect(self._follow)

    @property
    def shows_clusters(self) -> bool:
        return self.session.arrangement is not None and not (self.session.matches and self.session.matches.ranked_by)

    def cell(self, place: Place) -> Cell:
        cell, image = super().cell(place), int(self.sections[place.section].members[place.position])
        if self.session.collection is None:
            return cell
        for decorate in self.decorators.values():
            cell = decorate(image, cell)
        return cell._replace(lines=(self.under(image),)) if self.under and not cell.lines else cell

    def parent_of(self, section: Section) -> str:
        outline = self.session.outline
        parents = outline.parents(section.group) if outline and section.group else ()
        return parents[-1].name if parents and parents[-1].named else section.parent

    def rebuild(self) -> None:
        self.about_to_change.emit()
        self._build()

    def _add_pictures(self, pictures: Sequence[Picture]) -> None:
        self._arrived.extend(pictures)
        if not self._arrivals.isActive():
            self._arrivals.start()

    def _start_afresh(self) -> None:
        self._arrived = []
        self.rebuild()

    def _follow(self) -> None:
        if self._sources != (self.session.collection, self.session.arrangement, self.session.matches):
            self._build()

    def _build(self) -> None:
        session, matches = self.session, self.session.matches
        self._sources = session.collection, session.arrangement, matches
        self.pictures = session.collection.pictures if session.collection else self._arrived
        narrowing = matches.without(matches.ranked_by.slot) if matches and matches.ranked_by else matches
        self.narrowing = narrowing if narrowing and narrowing.filter else None
        sections = self.clusters = self._cluster_sections()
        if matches and (term := matches.ranked_by):
            present = self.presenters.get(type(term))
            sections = list(present(term, matches)) if present else [Section(term.title, matches.images)]
        elif session.arrangement is None:
            everything = matches.images if matches else np.arange(len(self.pictures), dtype=np.int32)
            sections = [Section("Not grouped yet", everything)]
        for _, order in sorted(self.orders.items()) if session.collection else ():
            sections = [each if each.cell else each.with_members(order(each.members)) for each in sections]
        terms = tuple(term.title for term in matches.filter) if matches else ()
        lines = max(len(sections[0].cell(0).lines) if sections and sections[0].cell else 0, bool(self.under))
        self._replace(sections, (session.folder, terms), lines)

    def _cluster_sections(self) -> list[Section]:
        arrangement, outline, narrowing = self.session.arrangement, self.session.outline, self.narrowing
        if arrangement is None or outline is None:
            self._outline, self._whole = None, []
            return []
        if outline is not self._outline:
            self._outline = outline
            self._whole = [
                *(Section(g.name, g.members, g, chips=g.modalities, foldable=True) for g in outline.groups),
                Section(UNCLUSTERED, arrangement.unclustered, foldable=True),
                Section(SET_ASIDE, arrangement.set_aside, foldable=True),
            ]
        sections = self._whole
        if narrowing:
            for term in narrowing.filter:
                sections = [each for each in sections if not each.group or term.keeps(each.group)]
            sections = [each.with_members(narrowing.among(each.members)) for each in sections]
        return [section for section in sections if len(section.members)]
