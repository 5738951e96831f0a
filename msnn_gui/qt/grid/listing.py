"""What a grid holds: sections of images, and what is drawn on and under each."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.model import Picture
from msnn_gui.project.arrangement import Group
from msnn_gui.project.edits import united
from msnn_gui.qt.grid.geometry import ON_HEADER, Place
from msnn_gui.qt.session import Session
from msnn_gui.qt.thumbnails import Cutout
from msnn_gui.qt.widgets.banners import Offer


class Cell(NamedTuple):
    lines: tuple[str, ...] = ()  # under the picture; the listing's `lines` makes room for them
    badge: str = ""  # at the top right
    mark: str = ""  # at the bottom left
    dimmed: bool = False
    suggested: bool = False  # drawn as a proposal, and not as a decision
    cutout: Cutout | None = None  # in place of the thumbnail
    tip: str = ""  # in place of the file's name and caption


@dataclass(eq=False, slots=True)  # never changed, but freezing would slow the making of thousands
class Section:
    title: str
    members: Indices  # an image may come more than once
    group: Group | None = None
    facts: str | None = None  # beside the title; by default the number of images
    chips: tuple[str, ...] = ()  # modalities
    buttons: tuple[Offer, ...] = ()
    cell: Callable[[int], Cell] | None = None  # for a position; asked only of those in view
    foldable: bool = False  # it starts with its first rows only
    key: Hashable = None  # by which it is known in the next listing; by default its title
    parent: str = ""  # stands before the title

    def with_members(self, members: Indices) -> "Section":
        """Several times quicker than `dataclasses.replace`."""
        if members is self.members:
            return self
        rest = self.group, self.facts, self.chips, self.buttons, self.cell, self.foldable, self.key, self.parent
        return Section(self.title, members, *rest)


class Listing(QObject):
    about_to_change = Signal()
    replaced = Signal()  # for the views, which must agree with the listing before anything resizes or paints them
    changed = Signal()

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent or session)
        self.session = session
        self.pictures: Sequence[Picture] = ()
        self.sections: list[Section] = []
        self.lines = 0  # of text under each picture
        self.topic: Hashable = None  # the grid keeps its place while this stays the same, and starts at the top if not
        self.picked: Place | None = None  # where the person last was, since an image may be in several places

    def show(self, sections: Sequence[Section], topic: Hashable = None, lines: int = 0) -> None:
        self.about_to_change.emit()
        self._replace(sections, topic, lines)

    def cell(self, place: Place) -> Cell:
        section = self.sections[place.section]
        return section.cell(place.position) if section.cell else Cell()

    def parent_of(self, section: Section) -> str:
        """What stands before its title. It is asked only of those in view."""
        return section.parent

    def position_of(self, group: Group | None) -> int | None:
        return next((n for n, section in enumerate(self.sections) if group and section.group is group), None)

    def successor(self, earlier: Section) -> int | None:
        """The position of the section that carries on one from an earlier listing."""
        if earlier.group:
            return self.position_of(self.session.successor(earlier.group))
        same = ((section.key, section.title, section.group) for section in self.sections)
        return next((n for n, facts in enumerate(same) if facts == (earlier.key, earlier.title, None)), None)

    def locate(self, image: int, group: Group | None = None) -> Place | None:
        """Where the grid has this image: in `group` if it is there, else in its best cluster, else anywhere."""
        arrangement = self.session.arrangement
        best = arrangement.groups[arrangement.labels[image]] if arrangement and arrangement.labels[image] >= 0 else None
        others = (n for n, section in enumerate(self.sections) if section.group is None)
        for section in (self.position_of(group), self.position_of(best), *others):
            if section is not None and len(found := np.flatnonzero(self.sections[section].members == image)):
                return Place(section, int(found[0]))
        return None

    def cursor(self) -> Place | None:
        """Where the current image is, or the header of the current cluster."""
        session, picked = self.session, self.picked
        if session.current_image is not None and session.current_image < len(self.pictures):
            if picked and picked.position == ON_HEADER and self._is_whole_section(picked.section):
                return picked
            if picked and self._image_at(picked) == session.current_image:
                return picked
            return self.locate(session.current_image, session.current_group)
        section = self.position_of(session.current_group)
        return None if section is None else Place(section)

    def pick(self, place: Place) -> None:
        """Select the one image there."""
        self.picked, section = place, self.sections[place.section]
        self.session.select_images([section.members[place.position]], group=section.group)

    def _is_whole_section(self, position: int) -> bool:
        """A header without a cluster stands for its images."""
        section = self.sections[position] if position < len(self.sections) else None
        return bool(section and not section.group and np.array_equal(united(section.members), self.session.selection))

    def _image_at(self, place: Place) -> int | None:
        members = self.sections[place.section].members if place.section < len(self.sections) else ()
        return int(members[place.position]) if 0 <= place.position < len(members) else None

    def _replace(self, sections: Sequence[Section], topic: Hashable, lines: int) -> None:
        if self.session.collection:
            self.pictures = self.session.collection.pictures
        self.sections = [section for section in sections if len(section.members)]
        self.topic, self.lines = topic, lines
        self.replaced.emit()
        self.changed.emit()
