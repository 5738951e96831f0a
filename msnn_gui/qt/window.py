"""The main window: the welcome screen, the browser or the viewer, under one set of menus."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QMargins, QMimeData, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.browser import Browser
from msnn_gui.qt.commands.actions import command, fill
from msnn_gui.qt.commands.files import FileCommands
from msnn_gui.qt.commands.selection import SelectionCommands
from msnn_gui.qt.commands.view import ViewCommands
from msnn_gui.qt.dialogs.help import help_entries
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.panels.notices import Herald
from msnn_gui.qt.panels.status_bar import StatusBar
from msnn_gui.qt.session import Session
from msnn_gui.qt.viewer import Viewer
from msnn_gui.qt.welcome import Welcome
from msnn_gui.qt.widgets.basic import column, framed

USUAL_SIZE = QSize(1440, 900)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.workspace = workspace = session.workspace
        theme.apply(session.preferences.get("theme", "system"))
        self.files = FileCommands(self, session)
        self.commands = SelectionCommands(self, session, self.files.export)
        self.welcome = Welcome(self.files, session.preferences.recent_folders)
        self.browser = Browser(session, self.files, self.commands)
        self.viewer = Viewer(workspace, session.listing)
        self.status = StatusBar(session, self.files, self.browser.grid)
        self.views = ViewCommands(self, self.browser, session.preferences)
        self.herald = Herald(session, self.files, self.browser.notices)
        self.screens = QStackedWidget()
        for screen in (self.welcome, self.browser, self.viewer):
            self.screens.addWidget(screen)
        self.setCentralWidget(framed(column(self.screens, self.status, spacing=0)))
        self.setWindowIcon(theme.icon("app"))
        self.setAcceptDrops(True)
        self._make_menus()

        session.opener.folder_changed.connect(self._show_folder)
        session.opener.refused.connect(self.welcome.say)
        session.editor.created.connect(self._rename)
        workspace.reveal_requested.connect(self._reveal)
        workspace.viewer_requested.connect(lambda: self._show(self.viewer))
        workspace.notified.connect(self.welcome.say)
        session.finder.found.connect(lambda: self.screens.setCurrentWidget(self.browser))
        for turned in (self.screens.currentChanged, self.browser.tabs.currentChanged):
            turned.connect(self._offer_zoom)
        self.viewer.closed.connect(self._leave_viewer)
        self.commands.rename_requested.connect(self._rename)
        self.commands.select_all_requested.connect(self.browser.grid.select_all)
        self.commands.regions_requested.connect(self._show_regions)
        self.status.progress.cancelled.connect(self._note_cancel)

        if not self.restoreGeometry(session.preferences.get("geometry", QByteArray())):
            room = self.screen().availableSize()
            self.resize(USUAL_SIZE.boundedTo(room.shrunkBy(QMargins(0, 32, 0, 0))))  # leaves room for a title bar
            if room.width() <= USUAL_SIZE.width() or room.height() <= USUAL_SIZE.height():
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.browser.splitter.restoreState(session.preferences.get("panels", QByteArray()))
        self._show_folder()

    def dragEnterEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # never let a file manager think that the file was moved
        event.setAccepted(bool(_local_paths(event.mimeData())))

    def dragMoveEvent(self, event: QDropEvent) -> None:
        self.dragEnterEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragEnterEvent(event)
        if paths := _local_paths(event.mimeData()):
            self.files.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.browser.grid.name_editor.finish()
        preferences = self.session.preferences
        preferences.set("geometry", self.saveGeometry())
        preferences.set("panels", self.browser.splitter.saveState())
        preferences.set("zoom", self.browser.grid.zoom)
        self.session.opener.close()
        for job in self.findChildren(Job):
            job.cancel()

    def _make_menus(self) -> None:
        self._search = command(
            self, "&Search", "Search the captions", self._start_search, QKeySequence.StandardKey.Find, icon="search"
        )
        self._back = command(
            self, "&Back", "Leave the viewer, the selection, the results or the focus", self._go_back, "Esc"
        )
        menus: dict[str, Sequence[QAction | QMenu | None]] = {
            "&File": self.files.entries,
            "&Edit": [*self.commands.entries, None, self._search, self.files.like_file],
            "&View": [self._back, None, *self.views.entries],
            "&Help": help_entries(self, self.workspace),
        }
        for title, entries in menus.items():
            fill(self.menuBar().addMenu(title), entries)

    def _show(self, screen: QWidget) -> None:
        self.screens.setCurrentWidget(screen)
        self.status.setVisible(screen is not self.welcome)
        (self.browser.grid if screen is self.browser else screen).setFocus()

    def _show_folder(self) -> None:
        folder = self.session.opener.folder
        self.setWindowTitle(f"{folder.name or folder} – msnn-gui" if folder else "msnn-gui")
        for action in (self._search, self._back, *filter(None, self.views.for_folder)):
            action.setEnabled(folder is not None)
        if folder is None:
            self.welcome.refresh()
        self._show(self.browser if folder else self.welcome)

    def _offer_zoom(self) -> None:
        on_grid = self.screens.currentWidget() is self.browser and self.browser.tabs.currentIndex() == 0
        self.status.zoom_part.setVisible(on_grid)

    def _go_back(self) -> None:
        if self.viewer.isVisible():
            self._leave_viewer()
        elif self.browser.search.hasFocus():
            self.session.finder.clear()
            self.browser.grid.setFocus()
        elif self.workspace.current_image is not None or self.workspace.current_group:
            self.workspace.select_groups([])
        else:
            self.browser.scope.go_back()

    def _leave_viewer(self) -> None:
        self._show(self.browser)
        self.browser.grid.reveal_selection()

    def _start_search(self) -> None:
        self._show(self.browser)
        self.browser.search.setFocus()
        self.browser.search.selectAll()

    def _reveal(self) -> None:
        self._show(self.browser)
        self.browser.reveal_selection()

    def _rename(self) -> None:
        self._show(self.browser)
        self.browser.rename()

    def _show_regions(self, image: int) -> None:
        self._show(self.browser)
        self.browser.page("Contexts").show_image(image)  # type: ignore[attr-defined]

    def _note_cancel(self) -> None:
        self.session.grouper.may_classify = False
        if not self.session.is_finished:
            self.herald.stopped()


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
