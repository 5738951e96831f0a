"""The File menu: folders, projects, captions, exports, models and the cache."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QFileDialog, QMenu, QMessageBox, QWidget

from msnn_gui.collection.images.formats import looks_like_image_name
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.errors import UserError
from msnn_gui.project import storage
from msnn_gui.qt.commands.actions import command, fill
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import column, literal, show_dialog
from msnn_gui.resources import sample_folder
from msnn_gui.sources.catalogue import own_names
from msnn_gui.workspace.request import with_own
from msnn_gui.workspace.terms.search import LikeFile

Standard = QKeySequence.StandardKey
PROJECTS = f"Projects (*{storage.SUFFIX})"


class FileCommands(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        session.may_leave = self._may_leave_unsaved
        add = partial(command, window)
        self.export = add(
            "&Export…", "Save the clusters as a table, folders, keywords or a gallery", self._export, "Ctrl+E"
        )
        self.captions = add("Ca&ptions…", "Choose where the captions come from", self.choose_captions, icon="text")
        self.problems = add(
            "Pro&blems…", "Files that were skipped, and captions that matched no image", self._list_problems
        )
        self.save_as = add(
            "&Save project as…",
            "Edits are saved as you go. This writes a copy to take elsewhere.",
            self._save_project,
            Standard.SaveAs,
            Standard.Save,
        )
        self.refresh = add(
            "Re&fresh",
            "Read the folder again. Your edits stay.",
            session.refresh,
            Standard.Refresh,
            "F5",
            icon="refresh",
        )
        self.close = add("&Close folder", "Back to the welcome screen", session.close, "Ctrl+W")
        self.open_folder = add(
            "&Open folder…", "Choose a folder of images", self.choose_folder, Standard.Open, icon="folder"
        )
        self.like_file = add(
            "Find images like a &file…", "Choose any picture, and see the most alike here", self._choose_example
        )
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self._own_sources = QMenu("Remove your own source", window)
        self._own_sources.aboutToShow.connect(self._list_own_sources)
        self.add_source = add(
            "&Add your own source…",
            "Group by vectors of your own: a NumPy file, or a table with a file name and numbers in each row",
            self._choose_vectors,
        )
        leave = add("&Quit", "Your edits are already saved", window.close, Standard.Quit, "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)
        self.use_models = add(
            "Use mo&dels from a folder…", "For a computer that cannot download them", self.choose_weights
        )
        self.entries = [
            *(
                self.open_folder,
                self.recent,
                add("Open the sa&mple", "A small collection that comes with the app", self.open_sample),
            ),
            *(self.refresh, self.close, None),
            add("Open pro&ject…", "Take up the edits of a saved project", self._choose_project, "Ctrl+Shift+O"),
            *(self.save_as, self.export, None, self.captions, self.problems, self.add_source, self._own_sources, None),
            self.use_models,
            *(add("Cac&he…", "See how large the cache is, limit it or clear it", self._show_cache), None, leave),
        ]
        for changed in (session.folder_changed, session.changed, session.request_changed):
            changed.connect(self._enable)
        self._enable()

    def open(self, path: Path, captions: Path | None = None) -> None:
        """Whatever was named or dropped: a folder, a project, a picture to search by, or a table of captions."""
        collection, session = self._session.collection, self._session
        choice = CaptionChoice(captions.resolve()) if captions else None
        if not path.is_file():
            session.open(path, choice)
        elif path.suffix.lower() == storage.SUFFIX:
            self._guarded(lambda: self._open_project(path))
        elif looks_like_image_name(path.name) and collection:
            self._session.add_term(LikeFile(path, self._session.runner.sources))
        elif looks_like_image_name(path.name):
            session.open(path.parent, choice)
        elif collection and self._agrees(f"Use {path.name} as the captions of these images?"):
            session.open(collection.folder, CaptionChoice(path.resolve()))
        elif not collection:
            session.refused.emit(f"{path} is neither a folder, an image nor a project.")

    def open_sample(self) -> None:
        self.open(sample_folder())

    def choose_folder(self) -> None:
        recent = self._session.preferences.recent_folders()
        start = recent[0].parent if recent else Path.home()
        if name := QFileDialog.getExistingDirectory(self._window, "Open a folder of images", str(start)):
            self.open(Path(name))

    def choose_captions(self) -> None:
        from msnn_gui.qt.dialogs.captions import CaptionsDialog

        if collection := self._session.collection:
            dialog = CaptionsDialog(collection, self._window)
            dialog.accepted.connect(lambda: self._session.open(collection.folder, dialog.choice()))
            show_dialog(dialog)

    def choose_weights(self) -> None:
        from msnn_gui.models.weights import MODELS, use_folder

        def use(folder: Path) -> None:
            titles = ", ".join(MODELS[model].title for model in use_folder(folder))
            self._session.notified.emit(f"Found {titles}")
            self._session.resume("analysis")

        if name := QFileDialog.getExistingDirectory(self._window, "Choose the folder that holds the models"):
            self._guarded(lambda: use(Path(name)))

    def _choose_example(self) -> None:
        if path := self._choose_file("Find images like this one", "All files (*)"):
            self._session.add_term(LikeFile(path, self._session.runner.sources))

    def _choose_vectors(self) -> None:
        if path := self._choose_file("Add your own source", "Vectors (*.npy *.npz *.csv *.tsv *.xlsx);;All files (*)"):
            settings = with_own(self._session.settings, [path])
            self._session.choose(vector_files=settings.vector_files, sources=settings.sources)

    def _choose_project(self) -> None:
        if path := self._choose_file("Open a project", PROJECTS):
            self._guarded(lambda: self._open_project(path))

    def _choose_file(self, title: str, kinds: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self._window, title, str(self._session.folder or ""), kinds)
        return Path(name) if name else None

    def _open_project(self, path: Path) -> None:
        folder, project, session = storage.read(path).folder, self._session.project, self._session
        if project and (folder == session.folder or not folder.is_dir()):
            session.load_project(path)
        elif folder.is_dir():
            session.open(folder, project_file=path)
        elif name := QFileDialog.getExistingDirectory(self._window, f"Where is the folder {folder.name} now?"):
            session.open(Path(name), project_file=path)

    def _save_project(self) -> None:
        project, folder = self._session.project, self._session.folder
        if project is None or folder is None:
            return
        dialog = QFileDialog(
            self._window, "Save project as", str(Path.home() / (folder.name + storage.SUFFIX)), PROJECTS
        )
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(storage.SUFFIX)

        def save(name: str) -> None:
            self._session.save_settings()
            project.save_as(Path(name))
            self._session.notified.emit(f"Saved {name}")

        dialog.fileSelected.connect(lambda name: self._guarded(partial(save, name)))
        show_dialog(dialog)

    def _export(self) -> None:
        from msnn_gui.qt.dialogs.export import ExportDialog

        show_dialog(ExportDialog(self._session, self._session.selected_groups, self._window))

    def _list_problems(self) -> None:
        from msnn_gui.qt.dialogs.problems import ProblemsPanel

        if collection := self._session.collection:
            dialog = QDialog(self._window)
            dialog.setWindowTitle("Problems")
            panel = ProblemsPanel(dialog)
            panel.show_collection(collection)
            dialog.setLayout(column(panel))
            dialog.resize(760, 440)
            show_dialog(dialog)

    def _show_cache(self) -> None:
        from msnn_gui.qt.dialogs.cache import CacheDialog

        show_dialog(CacheDialog(self._session.runner.cache, self._window))

    def _list_recent(self) -> None:
        self.recent.clear()
        preferences = self._session.preferences
        for folder in preferences.recent_folders():
            self.recent.addAction(literal(str(folder)), partial(self.open, folder))
        fill(self.recent, [None])
        self.recent.addAction("Clear this list", preferences.forget_recent).setEnabled(
            bool(preferences.recent_folders())
        )

    def _list_own_sources(self) -> None:
        self._own_sources.clear()
        for path in self._session.settings.vector_files:
            self._own_sources.addAction(literal(path.name), partial(self._remove_source, path))

    def _remove_source(self, path: Path) -> None:
        files, sources = self._session.settings.vector_files, self._session.settings.sources
        name = own_names(files)[files.index(path)]
        self._session.choose(
            vector_files=tuple(other for other in files if other != path),
            sources=sources and (tuple(other for other in sources if other != name) or None),
        )

    def _may_leave_unsaved(self) -> bool:
        """Whether to go on, once the edits are saved after all or the person has given them up."""
        project, role = self._session.runner.project, QMessageBox.ButtonRole
        assert project
        while True:
            box = QMessageBox(
                QMessageBox.Icon.Warning, "msnn-gui", "Your latest edits are not saved.", parent=self._window
            )
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setInformativeText(project.problem.partition(" They will")[0])
            retry, elsewhere = (box.addButton(text, role.AcceptRole) for text in ("Try again", "Save elsewhere…"))
            discard = box.addButton("Discard them", role.DestructiveRole)
            box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Cancel))
            box.setDefaultButton(retry)
            box.exec()
            answer = box.clickedButton()
            box.deleteLater()
            if answer not in (retry, elsewhere):
                return answer is discard
            if answer is retry and project.flush():
                return True
            start = str(Path.home() / f"edits{storage.SUFFIX}")
            if answer is elsewhere and (
                name := QFileDialog.getSaveFileName(self._window, "Save project as", start, PROJECTS)[0]
            ):
                try:
                    project.save_as(Path(name))
                except UserError as error:
                    project.problem = str(error)
                else:
                    return True

    def _enable(self) -> None:
        session = self._session
        for action in (self.refresh, self.close):
            action.setEnabled(session.folder is not None)
        for action in (self.captions, self.problems, self.save_as, self.like_file, self.add_source):
            action.setEnabled(self._session.collection is not None)
        self.export.setEnabled(session.arrangement is not None and not session.runner.is_naming)
        self._own_sources.menuAction().setVisible(bool(session.settings.vector_files))

    def _agrees(self, question: str) -> bool:
        answers = QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel
        box = QMessageBox(QMessageBox.Icon.Question, "msnn-gui", question, answers, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        return box.exec() == QMessageBox.StandardButton.Yes

    def _guarded(self, act: Callable[[], None]) -> None:
        try:
            act()
        except UserError as error:
            box = QMessageBox(QMessageBox.Icon.Warning, "msnn-gui", str(error), parent=self._window)
            box.setTextFormat(Qt.TextFormat.PlainText)
            show_dialog(box)
