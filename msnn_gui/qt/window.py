"""The main window: the welcome screen, the browser or the viewer, under one set of menus."""

from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QMargins, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.browser import Browser
from msnn_gui.qt.commands.actions import command, fill
from msnn_gui.qt.commands.editor import Editor
from msnn_gui.qt.commands.files import FileCommands
from msnn_gui.qt.commands.selection import SelectionCommands
from msnn_gui.qt.commands.view import ViewCommands
from msnn_gui.qt.dialogs.help import help_entries
from msnn_gui.qt.grid.listing import Listing
from msnn_gui.qt.grid.main_listing import MainListing
from msnn_gui.qt.grid.view import GridView
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.panels.notices import Announcer
from msnn_gui.qt.panels.status_bar import StatusBar
from msnn_gui.qt.session import Session
from msnn_gui.qt.viewer import Viewer
from msnn_gui.qt.welcome import Welcome
from msnn_gui.qt.widgets.basic import column, framed
from msnn_gui.workspace.filter import Filter

USUAL_SIZE = QSize(1440, 900)
# Modules below msnn_gui.qt, each with an `install(window)` that adds its parts.
FEATURES = [
    "features.search",
    "features.review",
    "features.captions",
    "features.tags",
    "features.fields",
    "features.labels",
    "features.parts",
    "features.downloads",
]


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        theme.apply(session.preferences.get("theme", "system"))
        self.listing = MainListing(session)
        self.editor = Editor(session, self.listing)
        self.files = FileCommands(self, session)
        self.commands = SelectionCommands(self, session, self.editor, self.files.export)
        self.welcome = Welcome(self.files, session.preferences.recent_folders)
        self.browser = Browser(self.listing, self.files, self.commands)
        self.viewer = Viewer(session, self.listing)
        self.status = StatusBar(session, self.files, self.browser.grid)
        self.views = ViewCommands(self, self.browser, session.preferences)
        self.announcer = Announcer(session, self.files, self.browser.notices)
        self._opened_from: QWidget | None = None  # what had the keyboard before the viewer
        self.screens = QStackedWidget()
        for screen in (self.welcome, self.browser, self.viewer):
            self.screens.addWidget(screen)
        self.setCentralWidget(framed(column(self.screens, self.status, spacing=0)))
        self.setWindowIcon(theme.icon("app"))
        self.setAcceptDrops(True)
        self._make_menus()

        session.folder_changed.connect(self._show_folder)
        session.refused.connect(self.welcome.say)
        self.editor.created.connect(self._rename)
        session.reveal_requested.connect(self._reveal)
        session.viewer_requested.connect(self._view)
        session.notified.connect(self.welcome.say)
        for view in (self.browser.grid, self.browser.cluster_list):
            view.dropped.connect(self.editor.drop_on)
        self.browser.grid.renamed.connect(self.editor.rename)
        for turned in (self.screens.currentChanged, self.browser.tabs.currentChanged):
            turned.connect(self._offer_zoom)
        self.viewer.closed.connect(self._leave_viewer)
        self.commands.rename_requested.connect(self._rename)
        self.commands.select_all_requested.connect(self.browser.grid.select_all)
        self.commands.regions_requested.connect(self._show_regions)
        for feature in FEATURES:
            import_module(f"msnn_gui.qt.{feature}").install(self)
            self.menus["Image"].addSeparator()  # a menu draws several in a row as one, and none at its end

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
        if not self.session.close():
            event.ignore()
            return
        for job in self.findChildren(Job):
            job.cancel()

    def _make_menus(self) -> None:
        self._search = command(
            self,
            "&Search",
            "Search the pictures and their captions",
            self._start_search,
            QKeySequence.StandardKey.Find,
            icon="search",
        )
        self._back = command(
            self, "&Back", "Leave the viewer, the selection, or the filter's last term", self._go_back, "Esc"
        )
        self.menus = {
            "File": fill(QMenu("&File", self), self.files.entries),
            "Edit": fill(self.commands.menus["either"], [self._search, self.files.like_file, None]),
            "Cluster": self.commands.menus["clusters"],
            "Image": self.commands.menus["images"],
            "View": fill(QMenu("&View", self), [self._back, None, *self.views.entries]),
            "Help": fill(QMenu("&Help", self), help_entries(self, self.session)),
        }
        for menu in self.menus.values():
            self.menuBar().addMenu(menu)

    def _view(self, listing: Listing | None) -> None:
        self.viewer.listing = listing or self.listing
        self._opened_from = self.focusWidget()
        self._show(self.viewer)

    def _show(self, screen: QWidget) -> None:
        self.screens.setCurrentWidget(screen)
        self.status.setVisible(screen is not self.welcome)
        (self.browser.grid if screen is self.browser else screen).setFocus()

    def _show_folder(self) -> None:
        folder = self.session.folder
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
            self.browser.search.abandon()
            self.browser.grid.setFocus()
        elif self.session.current_image is not None or self.session.current_group:
            self.session.select_groups([])
        else:
            self.session.set_filter(Filter(self.session.filter.terms[:-1]))

    def _leave_viewer(self) -> None:
        self._show(self.browser)
        grid = self._opened_from if isinstance(self._opened_from, GridView) else self.browser.grid
        grid.reveal_selection()
        grid.setFocus()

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


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
