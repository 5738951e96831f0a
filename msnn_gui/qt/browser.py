"""The screen for an open folder: a bar of tabs over the side bar, the grid or another view, and the inspector."""

from importlib import import_module
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QSplitter, QStackedWidget, QTabBar, QWidget

from msnn_gui.project.arrangement import Focus
from msnn_gui.qt import theme
from msnn_gui.qt.commands.actions import button_for
from msnn_gui.qt.commands.files import FileCommands
from msnn_gui.qt.commands.selection import SelectionCommands
from msnn_gui.qt.panels.cluster_list import ClusterList
from msnn_gui.qt.panels.filter_bar import ScopeBar
from msnn_gui.qt.panels.inspector import WIDTH as INSPECTOR_WIDTH
from msnn_gui.qt.panels.inspector import Inspector
from msnn_gui.qt.panels.slider_bar import SliderBar
from msnn_gui.qt.panels.source_panel import SourcePanel
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.clusters import GridPage
from msnn_gui.qt.widgets.banners import Notices
from msnn_gui.qt.widgets.basic import ElidedLabel, column, counted, explained, framed, label, row, rule, tooltip

SIDE_WIDTH = 256
TYPING_MILLISECONDS = 200


class Tab(NamedTuple):
    title: str
    tip: str
    widget: str = ""  # module:class below msnn_gui.qt, imported when the tab is first shown
    full_width: bool = False


TABS = (
    Tab("Clusters", "Every cluster as a grid of images"),
    Tab("Map", "All the images on one map, with a lasso", "tabs.map:MapPanel"),
    Tab("Overview", "Which sources hold which clusters together", "tabs.overview:HeatMap"),
    Tab("Review", "Duplicates, and images that fit nowhere", "tabs.review.tab:ReviewPanel"),
    Tab("Contexts", "The parts that the pictures are made of", "tabs.contexts.tab:ContextsTab", full_width=True),
)


class Browser(QWidget):
    def __init__(self, session: Session, files: FileCommands, commands: SelectionCommands) -> None:
        super().__init__()
        self._session, workspace = session, session.workspace
        self.tabs = explained(QTabBar(expanding=False, usesScrollButtons=False), "Views", "Ways to look at this folder")
        for position, tab in enumerate(TABS):
            self.tabs.addTab(tab.title)
            self.tabs.setTabToolTip(position, tooltip(tab.tip))
        self.search = explained(
            QLineEdit(clearButtonEnabled=True),
            "Search",
            "Search captions by word or meaning, and clusters and files by name. Drop a picture to find its like.",
        )
        self._folder_name, self._count = ElidedLabel(role="heading"), label(role="muted")
        top_bar = self._top_bar(files, commands)
        self.sources = SourcePanel(workspace, session.grouper, files.add_source)
        self.cluster_list = ClusterList(workspace, session.listing)
        self.notices, self.sliders, self.scope = Notices(), SliderBar(workspace, session.grouper), ScopeBar(session)
        self.grid_page = GridPage(session)
        self.grid = self.grid_page.grid
        self.inspector = Inspector(workspace, commands)
        self.pages: dict[str, QWidget] = {TABS[0].title: self.grid_page}
        self._middle, self._body = QStackedWidget(), QStackedWidget()
        self._middle.addWidget(self.grid_page)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self.splitter.addWidget(framed(column(self.sources, rule(), 4, self.cluster_list, spacing=0)))
        self.splitter.addWidget(framed(column(self.sliders, self.scope, self._middle, spacing=0), "canvas"))
        self.splitter.addWidget(self.inspector)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([SIDE_WIDTH, 700, INSPECTOR_WIDTH])
        self._body.addWidget(self.splitter)
        layout = column(top_bar, self._body, self.notices, spacing=0)  # a notice at the foot moves nothing above it
        layout.setStretch(1, 1)
        self.setLayout(layout)

        self._typing = QTimer(self, singleShot=True, interval=TYPING_MILLISECONDS)
        self._typing.timeout.connect(lambda: session.finder.search(self.search.text()))
        self.search.textEdited.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self._search_now)
        self.tabs.currentChanged.connect(self._show_tab)
        self.cluster_list.chosen.connect(self._go_to_row)
        self.cluster_list.dropped.connect(session.editor.drop_on)
        self.cluster_list.doubleClicked.connect(commands.rename.trigger)
        session.grouper.refocused.connect(self._show_focus)
        session.finder.query_dropped.connect(self._drop_query)
        session.finder.found.connect(lambda: self.tabs.setCurrentIndex(0))
        session.opener.folder_changed.connect(lambda: self.tabs.setCurrentIndex(0))
        for changed in (session.opener.folder_changed, workspace.collection_changed):
            changed.connect(self._show_folder)

    def page(self, title: str) -> QWidget:
        """Go to a tab."""
        self.tabs.setCurrentIndex([tab.title for tab in TABS].index(title))
        return self.pages[title]

    def reveal_selection(self) -> None:
        listing = self._session.listing
        self.tabs.setCurrentIndex(0)
        self._session.finder.clear()
        if listing.cursor() is None and listing.source_filter:
            listing.filter_by("")
        self.grid.reveal_selection()
        self.grid.setFocus()

    def rename(self) -> None:
        if self.tabs.currentIndex() or self._session.listing.cursor() is None:
            self.reveal_selection()
        self.grid.rename()

    def _top_bar(self, files: FileCommands, commands: SelectionCommands) -> QWidget:
        self.search.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setAcceptDrops(False)  # a dropped picture goes on to the window, which searches by it
        self.search.setMinimumWidth(160)
        self.search.setMaximumWidth(320)
        folder = framed(row(self._folder_name, self._count, None))
        folder.setFixedWidth(SIDE_WIDTH - 12)
        history = [button_for(action, "", "flat") for action in (commands.undo, commands.redo)]
        for each, name in zip(history, ("Undo", "Redo"), strict=True):
            each.setAccessibleName(name)
        export = button_for(files.export, "Export…", "primary")
        parts = row(folder, self.tabs, None, self.search, row(*history, spacing=0), export, margins=(12, 0, 12, 0))
        parts.setStretch(3, 3)
        return framed(parts, "bar")

    def _show_tab(self, position: int) -> None:
        tab = TABS[position]
        had_focus = (focus := QApplication.focusWidget()) and self._body.isAncestorOf(focus)
        if tab.title not in self.pages:
            module, name = tab.widget.split(":")
            self.pages[tab.title] = getattr(import_module(f"msnn_gui.qt.{module}"), name)(self._session.workspace)
            (self._body if tab.full_width else self._middle).addWidget(self.pages[tab.title])
        self._body.setCurrentWidget(self.pages[tab.title] if tab.full_width else self.splitter)
        if not tab.full_width:
            self._middle.setCurrentWidget(self.pages[tab.title])
        if had_focus:
            (self.tabs if position else self.grid).setFocus()

    def _show_folder(self) -> None:
        folder, collection = self._session.opener.folder, self._session.workspace.collection
        self._folder_name.setText((folder.name or str(folder)) if folder else "")
        self._folder_name.setToolTip(tooltip(str(folder)))
        self._count.setText(counted(len(collection.pictures), "image") if collection else "")
        self.search.setEnabled(collection is not None)
        captioned = collection is None or collection.captions.origins
        self.search.setPlaceholderText("Search captions" if captioned else "Search cluster and file names")

    def _show_focus(self, before: Focus | None) -> None:
        """Start at the top of a focus, and come back to where it was."""
        arrangement = self._session.workspace.arrangement
        origin = arrangement.closest_to(before.images) if before and arrangement and not arrangement.focused else None
        position = self._session.listing.position_of(origin)
        self.grid.scroll_to(
            self.grid.cells.span(position)[0] if position and self._session.listing.shows_clusters else 0
        )

    def _go_to_row(self, position: int) -> None:
        if self.tabs.currentIndex() == 0:
            self._session.finder.clear()
            self.grid.scroll_to(self.grid.cells.span(position)[0])

    def _search_now(self) -> None:
        self._typing.stop()
        self._session.finder.search(self.search.text())
        self.grid.setFocus(Qt.FocusReason.OtherFocusReason)

    def _drop_query(self) -> None:
        self._typing.stop()
        self.search.clear()
