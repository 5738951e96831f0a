"""The parts of the window that are not widgets, joined up."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication

from msnn_gui.qt.commands.editor import Editor
from msnn_gui.qt.finder import Finder
from msnn_gui.qt.grid.listing import Listing
from msnn_gui.qt.grouper import Grouper
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.opener import Opener
from msnn_gui.qt.platform.preferences import Preferences
from msnn_gui.qt.workspace import Workspace


class Session(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.preferences = Preferences()
        self.workspace = workspace = Workspace(self)
        self.listing = Listing(workspace)
        self.opener = Opener(workspace, self.preferences)
        self.grouper = Grouper(workspace, self._user_is_busy)
        self.finder = Finder(workspace, self.listing, self.grouper)
        self.editor = Editor(workspace, self.listing, self.grouper)
        self.opener.leaving.connect(self.grouper.save)
        self.opener.pictures_arrived.connect(self.listing.add_pictures)
        self.grouper.changed.connect(lambda: self.opener.require(self.grouper.sources))
        workspace.selection_changed.connect(self._catch_up)

    @property
    def stages(self) -> tuple[Job, ...]:
        """The jobs between a folder and its clusters."""
        return self.opener.reading, self.opener.analysing, self.grouper.scoring

    @property
    def is_finished(self) -> bool:
        """Whether the clusters on show are those that were asked for."""
        analysis = self.workspace.analysis
        ready = analysis is not None and analysis.complete and self.opener.requested <= set(analysis.store.measures)
        return ready and self.grouper.is_current

    def cluster_selection(self) -> None:
        """Cluster only the selected clusters or images."""
        groups = self.workspace.selected_groups
        title = f"“{groups[0].name}”" if len(groups) == 1 else "your selection"
        self.grouper.focus_on(title, self.workspace.chosen_images())
        self.finder.clear()
        self.workspace.select_groups([])

    def cluster_results(self) -> None:
        if (results := self.listing.results) and len(results.images):
            self.grouper.focus_on(f"the results for {results.title}", results.images)
            self.finder.clear()
            self.workspace.select_groups([])

    def resume(self) -> None:
        """Carry on after Cancel or an error."""
        self.opener.resume()
        self.grouper.resume()

    def _user_is_busy(self) -> bool:
        selecting = self.workspace.current_image is not None or self.workspace.current_group is not None
        in_dialog = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        return selecting or bool(in_dialog) or QApplication.mouseButtons() != Qt.MouseButton.NoButton

    def _catch_up(self) -> None:
        if self.workspace.current_image is None and self.workspace.current_group is None:
            self.grouper.show_better_clusters()
