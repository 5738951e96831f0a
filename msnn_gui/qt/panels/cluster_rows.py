"""The rows of the side list: the outline, as far as it is opened."""

from collections.abc import Iterable
from typing import NamedTuple

from msnn_gui.clustering.result import Indices
from msnn_gui.project.arrangement import Group
from msnn_gui.qt.grid.listing import Section
from msnn_gui.qt.grid.main_listing import MainListing
from msnn_gui.workspace.outline import Heading

MOST_SHOWN_OPEN = 20  # with more clusters than this, their parents start closed


class Row(NamedTuple):
    title: str
    members: Indices  # those that pass the filter
    depth: int = 0
    heading: Heading | None = None  # None for the images in no cluster
    is_open: bool | None = None  # None if there is nothing under it
    section: Section | None = None  # a cluster's, or that of the images in none
    within: Group | None = None  # for a kind, its cluster


class ClusterRows:
    def __init__(self, listing: MainListing) -> None:
        self._listing = listing
        self.opened: dict[tuple[int, bool], bool] = {}  # by node, and whether it is a parent; lasts as the tree does
        self._kinds: dict[Heading, tuple[Heading, ...]] = {}

    def set_open(self, heading: Heading, is_open: bool) -> None:
        self.opened[heading.node, bool(heading.children)] = is_open

    def build(self) -> list[Row]:
        outline, sections = self._listing.session.outline, self._listing.clusters
        if outline is None:
            return []
        of_group = {section.group: section for section in sections if section.group}
        rows, narrowing, known, self._kinds = [], self._listing.narrowing, self._kinds, {}

        def add(headings: Iterable[Heading], depth: int, within: Group | None) -> None:
            for heading in headings:
                section, is_parent = of_group.get(heading.group) if heading.group else None, bool(heading.children)
                members = narrowing.among(heading.members) if narrowing else heading.members
                if not (len(members) and (within or any(group in of_group for group in heading.groups()))):
                    continue
                is_open: bool | None = self.opened.get(
                    (heading.node, is_parent), is_parent and len(of_group) <= MOST_SHOWN_OPEN
                )
                below = heading.children
                if not is_parent and is_open:
                    below = self._kinds[heading] = known[heading] if heading in known else outline.kinds(heading)
                if not below and (is_open or not outline.has_kinds(heading)):
                    is_open = None
                rows.append(Row(heading.name, members, depth, heading, is_open, section, within))
                if is_open:
                    add(below, depth + 1, within or heading.group)

        add(outline.top, 0, None)
        return rows + [Row(each.title, each.members, section=each) for each in sections if each.group is None]
