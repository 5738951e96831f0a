"""What the window is showing, and what is selected. Every panel reads this and listens to it, on the GUI thread."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, QPoint, Signal

from msnn_gui.clustering.result import Controls, Indices
from msnn_gui.collection.model import Collection
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import NO_IMAGES, Edits, united
from msnn_gui.qt.thumbnails import ThumbnailStore
from msnn_gui.workspace.filter import Matches, carried
from msnn_gui.workspace.outline import Outline
from msnn_gui.workspace.result import Result

if TYPE_CHECKING:
    from msnn_gui.collection.cache import Cache
    from msnn_gui.pipeline import Analysis
    from msnn_gui.pipeline.scoring import Scores
    from msnn_gui.project.project import Project

PARTS = ("collection", "analysis", "scores", "edits", "arrangement", "matches")  # in the order of their signals


class Shown(QObject):
    """The parts of `result` are attributes here too, and None until computed.

    Either images or groups are selected, never both. A new arrangement has new `Group` objects, and the selection
    passes to their successors.
    """

    about_to_change = Signal()
    renumbered = Signal(object)  # after a refresh: each image's new index, or -1
    changed = Signal()  # any part; it comes before the signals below
    collection_changed = Signal()  # another folder, a refresh, or other captions
    analysis_changed = Signal()  # several times while slow sources arrive
    scores_changed = Signal()
    edits_changed = Signal()
    arrangement_changed = Signal()  # on every slider move and edit, so a hidden panel should wait until it is shown
    matches_changed = Signal()
    selection_changed = Signal()

    # What a panel may ask of the window.
    reveal_requested = Signal()  # bring the selection into view in the Clusters tab
    menu_requested = Signal(QPoint)  # the selection's context menu, at this global position
    viewer_requested = Signal(object)  # the current image, large; carries the Listing to step through, or None
    notified = Signal(str)  # a passing sentence

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.thumbnails = ThumbnailStore(self)
        self.result: Result | None = None
        self.collection: Collection | None = None
        self.cache: Cache | None = None
        self.project: Project | None = None
        self.edits = Edits()
        self.analysis: Analysis | None = None
        self.scores: Scores | None = None
        self.controls: Controls | None = None
        self.arrangement: Arrangement | None = None
        self.outline: Outline | None = None
        self.matches: Matches | None = None
        self.selection: Indices = NO_IMAGES
        self.current_image: int | None = None  # the selected image that is shown large
        self.selected_groups: tuple[Group, ...] = ()
        self.current_group: Group | None = None  # the last group selected, or the one the images were selected in

    def show(self, result: Result | None, table: Indices | None = None) -> None:
        """The parts change together, so that no panel sees one folder's groups beside another's images."""
        parts = vars(result) if result else dict.fromkeys(Result.__dataclass_fields__) | {"edits": Edits()}
        changed = [name for name in PARTS if parts[name] is not getattr(self, name)]
        if not changed or not (result or self.result):
            return
        had_selection = self.current_group is not None or self.current_image is not None
        self.about_to_change.emit()
        self.result = result
        for name, value in parts.items():
            setattr(self, name, value)
        if result and "collection" in changed:
            self.thumbnails.read_from(result.collection.folder, result.cache)
        if result is None or table is not None:
            self._carry_images(table)
        if "arrangement" in changed:
            self._carry_groups()
        self.changed.emit()
        for name in changed:
            getattr(self, f"{name}_changed").emit()
        if had_selection and {"arrangement", "collection"} & set(changed):
            self.selection_changed.emit()

    def successor(self, group: Group | None) -> Group | None:
        """The group of the present arrangement that carries on one from an earlier arrangement."""
        if group is None or self.arrangement is None:
            return None
        same = (each for each in self.arrangement.groups if each.id == group.id)
        return next(same, None) or self.arrangement.closest_to(group.members)

    def select_images(self, images: ArrayLike, current: int | None = None, group: Group | None = None) -> None:
        """`current` defaults to the first image, and `group` is where they were picked, if in a group."""
        self.selection = united(np.asarray(images, np.int32))
        if current is None and len(self.selection):
            current = int(self.selection[0])
        self.current_image = current if len(self.selection) else None
        self.selected_groups, self.current_group = (), group if len(self.selection) else None
        self.selection_changed.emit()

    def select_groups(self, groups: Sequence[Group]) -> None:
        self.selection, self.current_image = NO_IMAGES, None
        self.selected_groups, self.current_group = tuple(groups), groups[-1] if groups else None
        self.selection_changed.emit()

    def chosen_images(self) -> Indices:
        """The selected images, or those members of the selected groups that pass the filter."""
        members = united(*(group.members for group in self.selected_groups))
        return united(self.selection, self.matches.among(members) if self.matches else members)

    def reveal_image(self, image: int, group: Group | None = None) -> None:
        self.select_images([image], group=group)
        self.reveal_requested.emit()

    def reveal_group(self, group: Group) -> None:
        self.select_groups([group])
        self.reveal_requested.emit()

    def _carry_images(self, table: Indices | None) -> None:
        current = -1 if table is None or self.current_image is None else int(table[self.current_image])
        self.selection = NO_IMAGES if table is None else carried(self.selection, table)
        self.current_image = current if current >= 0 else next(iter(self.selection.tolist()), None)
        if table is not None:
            self.renumbered.emit(table)

    def _carry_groups(self) -> None:
        heirs = [self.successor(group) for group in self.selected_groups]
        self.selected_groups = tuple(dict.fromkeys(group for group in heirs if group))
        if self.selected_groups:
            self.current_group = self.selected_groups[-1]
        elif self.current_image is not None and self.arrangement:
            heir, homes = self.successor(self.current_group), self.arrangement.groups_of(self.current_image)
            self.current_group = heir if heir in homes else next(iter(homes), None)
        else:
            self.current_group = None
