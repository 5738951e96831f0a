"""The corrections, applied to whatever is selected."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Signal

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.project import operations
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import Edits, united, without
from msnn_gui.qt.grid.listing import Section
from msnn_gui.qt.grid.main_listing import MainListing
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.workspace.branches import with_detail


class Editor(QObject):
    created = Signal()  # a new cluster is selected, and has no name yet

    def __init__(self, session: Session, listing: MainListing) -> None:
        super().__init__(session)
        self._session, self._listing = session, listing
        self._afterwards: Callable[[], object] | None = None
        self.splitting = Job(self)
        self.splitting.failed.connect(session.notified)
        session.arrangement_changed.connect(self._follow_up)
        session.collection_changed.connect(self._start_afresh)

    def apply(self, title: str, operation: Callable[[Arrangement], Edits], report: str = "") -> bool:
        self._afterwards = None
        return self._session.edit_clusters(title, operation, report)

    def rename(self, group: Group, name: str) -> None:
        self.apply("Rename", lambda seen: operations.rename(seen, group, name))

    def merge(self, into: Group | None = None) -> None:
        groups = list(dict.fromkeys([*([into] if into else []), *self._session.selected_groups]))
        if self.apply("Merge", lambda seen: operations.merge(seen, groups), f"Merged {len(groups)} clusters"):
            self._afterwards = lambda: self._select_heir(np.concatenate([group.members for group in groups]))

    def split(self) -> None:
        group, analysis, scores = self._session.current_group, self._session.analysis, self._session.scores
        if group is None or analysis is None or scores is None:
            return

        def find_parts(progress: Progress) -> list[Indices]:
            from msnn_gui.explore.splitting import suggest_parts

            progress.report(f"Splitting {group.name}")
            return suggest_parts(analysis, group.members, group.sources or scores.sources)

        def split(parts: list[Indices]) -> None:
            if heir := self._session.successor(group):
                report = f"Split “{group.name}” into {counted(len(parts), 'part')}"
                self.apply("Split", lambda seen: operations.split(seen, heir, parts), report)

        self.splitting.start(find_parts, split)

    def create(self, name: str = "") -> None:
        """Without a name, the user is taken to the new cluster to type one."""
        images = self._session.selection

        def name_it() -> None:
            self._select_heir(images)
            self.created.emit()

        report = f"Made a cluster of {counted(len(images), 'image')}"
        if self.apply("New cluster", lambda seen: operations.create(seen, images, name), report):
            if name:
                self._select_next()
            else:
                self._afterwards = name_it

    def move(self, target: Group) -> None:
        images = self._session.selection
        report = f"Moved {counted(len(images), 'image')} to “{target.name}”"
        if self.apply("Move", lambda seen: operations.move(seen, images, target), report):
            self._select_next()

    def remove(self, from_all: bool = False) -> None:
        """Take the selected images out of the cluster that they were selected in, or else out of all."""
        images, group = self._session.selection, self._session.current_group
        if group and (from_all or not self._listing.shows_clusters or len(without(images, group.members))):
            group = None
        origin = f" from “{group.name}”" if group else ""
        report = f"Set {counted(len(images), 'image')} aside{origin}. No file was deleted."
        if self.apply("Set aside", lambda seen: operations.remove(seen, images, group), report):
            self._select_next()

    def restore(self) -> None:
        images = self._session.selection
        self.apply("Put back", lambda seen: operations.restore(seen, images))

    def toggle_pin(self) -> None:
        groups = self._session.selected_groups
        if all(group.pinned for group in groups):
            self.apply("Unpin", lambda seen: operations.unpin(seen, groups))
        else:
            self.apply("Pin", lambda seen: operations.pin(seen, groups))

    def release(self) -> None:
        groups = self._session.selected_groups
        report = f"Forgot your edits to {counted(len(groups), 'cluster')}"
        self.apply("Forget edits", lambda seen: operations.release(seen, groups), report)

    def drop_on(self, section: Section) -> None:
        if section.group is None:
            self.remove(from_all=True)
        elif self._session.selected_groups:
            self.merge(section.group)
        else:
            self.move(section.group)

    def adjust_detail(self, steps: int) -> None:
        """Make the branch of the selected clusters finer or coarser."""
        images = united(*(group.members for group in self._session.selected_groups))
        before, title = self._session.arrangement, "Finer" if steps > 0 else "Coarser"

        def follow() -> None:
            now = self._session.arrangement
            if before and now and np.array_equal(before.labels, now.labels):
                self._session.notified.emit(f"This branch is no {title.lower()} yet. Once more may do it.")
            if now and steps > 0:
                parts = np.unique(now.labels[images])
                self._session.select_groups([now.groups[position] for position in parts[parts >= 0]])

        if self._session.edit(title, lambda edits: with_detail(edits, images, steps)):
            self._afterwards = follow

    def _select_next(self) -> None:
        """As in a file manager, the image after those that left takes over, so that one can work through a cluster."""
        place, session = self._listing.cursor(), self._session
        if place is None or not self._listing.shows_clusters:
            return
        members, group = self._listing.sections[place.section].members, self._listing.sections[place.section].group
        ahead, behind = members[place.position :], members[: place.position][::-1]
        session.select_images(without(np.concatenate([ahead, behind]), session.selection)[:1], group=group)

    def _select_heir(self, images: Indices) -> None:
        if (arrangement := self._session.arrangement) and (heir := arrangement.closest_to(images)):
            self._session.select_groups([heir])

    def _follow_up(self) -> None:
        arrangement, project = self._session.arrangement, self._session.project
        if self._afterwards and arrangement and project and arrangement.edits is project.edits:
            afterwards, self._afterwards = self._afterwards, None
            afterwards()

    def _start_afresh(self) -> None:
        self._afterwards = None
        self.splitting.cancel()
