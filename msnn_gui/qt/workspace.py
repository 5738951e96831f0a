"""What the window is showing. Every panel reads this one object and listens to it; it changes on the GUI thread."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, QPoint, Signal

from msnn_gui.clustering.result import Controls, Indices
from msnn_gui.collection.model import Collection
from msnn_gui.project.edits import NO_IMAGES, Edits, united
from msnn_gui.qt.thumbnails import ThumbnailStore

if TYPE_CHECKING:
    from msnn_gui.collection.cache import Cache
    from msnn_gui.pipeline import Analysis, Scores
    from msnn_gui.project.arrangement import Arrangement, Group
    from msnn_gui.project.project import Project


class Workspace(QObject):
    """Each stage is None until it is computed. Images are indices into `collection.pictures`.

    Either images or groups are selected, never both. A new arrangement has new `Group` objects, and the selected
    groups pass to those most like them.
    """

    collection_changed = Signal()
    analysis_changed = Signal()  # twice if the quick sources came first: see `analysis.complete`
    scores_changed = Signal()
    arrangement_changed = Signal()  # on every slider move and edit, so a hidden panel should wait until it is shown
    selection_changed = Signal()

    # What a panel may ask of the window.
    edit_requested = Signal(str, object)
    reveal_requested = Signal()  # bring the selection into view in the Clusters tab
    menu_requested = Signal(QPoint)  # the selection's context menu, at this global position
    images_requested = Signal(str, object)  # list these images under this title, like search results
    viewer_requested = Signal()  # the current image, as large as the window
    notified = Signal(str)  # a passing sentence

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.thumbnails = ThumbnailStore(self)
        self.cache: Cache | None = None
        self.collection: Collection | None = None
        self.project: Project | None = None
        self.analysis: Analysis | None = None
        self.scores: Scores | None = None
        self.controls: Controls | None = None
        self.arrangement: Arrangement | None = None
        self.selection: Indices = NO_IMAGES
        self.current_image: int | None = None  # the selected image that is shown large
        self.selected_groups: tuple[Group, ...] = ()
        self.current_group: Group | None = None  # the last group selected, or the one the images were selected in

    def set_collection(
        self, collection: Collection | None, cache: "Cache | None" = None, project: "Project | None" = None
    ) -> None:
        """Forgets everything that was computed from the previous one."""
        self.collection, self.cache, self.project = collection, cache or self.cache, project
        self.analysis = self.scores = self.controls = self.arrangement = None
        self.selection, self.current_image, self.selected_groups, self.current_group = NO_IMAGES, None, (), None
        if collection and self.cache:
            from msnn_gui.collection.images.thumbnails import Thumbnails

            self.thumbnails.read_from(collection.folder, Thumbnails(collection.folder, self.cache))
        self.collection_changed.emit()
        self.analysis_changed.emit()
        self.scores_changed.emit()
        self.arrangement_changed.emit()
        self.selection_changed.emit()

    def set_analysis(self, analysis: "Analysis") -> None:
        self.analysis = analysis
        self.analysis_changed.emit()

    def set_clusters(self, scores: "Scores", controls: Controls, arrangement: "Arrangement") -> None:
        """The three change together, so that no panel sees one method's groups beside another's scores."""
        rescored, had_groups = scores is not self.scores, self.current_group is not None
        self.scores, self.controls, self.arrangement = scores, controls, arrangement
        heirs = [self.successor(group) for group in self.selected_groups]
        self.selected_groups = tuple(dict.fromkeys(group for group in heirs if group))
        if self.selected_groups:
            self.current_group = self.selected_groups[-1]
        elif self.current_image is not None:
            heir, homes = self.successor(self.current_group), arrangement.groups_of(self.current_image)
            self.current_group = heir if heir in homes else next(iter(homes), None)
        else:
            self.current_group = None
        if rescored:
            self.scores_changed.emit()
        self.arrangement_changed.emit()
        if had_groups or len(self.selection):
            self.selection_changed.emit()

    def successor(self, group: "Group | None") -> "Group | None":
        """The group of the present arrangement that carries on one from an earlier arrangement."""
        if group is None or self.arrangement is None:
            return None
        if group.pinned or group.edited:
            for heir in self.arrangement.groups:
                if heir.id == group.id:
                    return heir
        return self.arrangement.closest_to(group.members)

    def select_images(self, images: ArrayLike, current: int | None = None, group: "Group | None" = None) -> None:
        """`current` defaults to the first image, and `group` is where they were picked, if in a group."""
        self.selection = united(np.asarray(images, np.int32))
        if current is None and len(self.selection):
            current = int(self.selection[0])
        self.current_image = current if len(self.selection) else None
        self.selected_groups, self.current_group = (), group if len(self.selection) else None
        self.selection_changed.emit()

    def select_groups(self, groups: Sequence["Group"]) -> None:
        self.selection, self.current_image = NO_IMAGES, None
        self.selected_groups, self.current_group = tuple(groups), groups[-1] if groups else None
        self.selection_changed.emit()

    def chosen_images(self) -> Indices:
        """The selected images, or the members of the selected groups."""
        return united(self.selection, *(group.members for group in self.selected_groups))

    def reveal_image(self, image: int, group: "Group | None" = None) -> None:
        self.select_images([image], group=group)
        self.reveal_requested.emit()

    def reveal_group(self, group: "Group") -> None:
        self.select_groups([group])
        self.reveal_requested.emit()

    def edit(self, title: str, operation: Callable[["Arrangement"], Edits]) -> None:
        """Make a correction that can be undone, such as `edit("Remove", lambda seen: remove(seen, images))`."""
        self.edit_requested.emit(title, operation)
