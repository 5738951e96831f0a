"""The screen for an open folder: a bar of tabs over the side bar, the grid or another view, and the inspector."""

from importlib import import_module
from typing import NamedTuple

from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QTabBar, QWidget

from msnn_gui.qt.commands.actions import button_for
from msnn_gui.qt.commands.files import FileCommands
from msnn_gui.qt.commands.selection import SelectionCommands
from msnn_gui.qt.grid.listing import Section
from msnn_gui.qt.grid.main_listing import MainListing
from msnn_gui.qt.panels.cluster_list import ClusterList
from msnn_gui.qt.panels.filter_bar import FilterBar
from msnn_gui.qt.panels.inspector import WIDTH as INSPECTOR_WIDTH
from msnn_gui.qt.panels.inspector import Inspector
from msnn_gui.qt.panels.search_box import SearchBox
from msnn_gui.qt.panels.side_bar import SideBar
from msnn_gui.qt.panels.slider_bar import SliderBar
from msnn_gui.qt.panels.source_panel import SourcePanel
from msnn_gui.qt.tabs.clusters import GridPage
from msnn_gui.qt.widgets.banners import Notices
from msnn_gui.qt.widgets.basic import ElidedLabel, column, counted, explained, framed, label, row, tooltip
from msnn_gui.workspace.filter import Filter
from msnn_gui.workspace.terms.clusters import Inside

SIDE_WIDTH = 256


class Tab(NamedTuple):
    title: str
    tip: str
    widget: str = ""  # module:class below msnn_gui.qt, imported when the tab is first shown
    full_width: bool = False
    sliders: bool = True


TABS = (
    Tab("Clusters", "Every cluster as a grid of images"),
    Tab("Map", "All the images on one map, with a lasso", "tabs.map:MapPanel"),
    Tab("Overview", "Which sources hold which clusters together", "tabs.overview:HeatMap"),
    Tab(
        "Review", "Copies, bursts, poor pictures, wrong labels and leaks", "tabs.review.tab:ReviewPanel", sliders=False
    ),
    Tab("Contexts", "The parts that the pictures are made of", "tabs.contexts.tab:ContextsTab", full_width=True),
)


class Browser(QWidget):
    def __init__(self, listing: MainListing, files: FileCommands, commands: SelectionCommands) -> None:
        super().__init__()
        self._session, self._listing, session = listing.session, listing, listing.session
        self.tabs = explained(QTabBar(expanding=False, usesScrollButtons=False), "Views", "Ways to look at this folder")
        for position, tab in enumerate(TABS):
            self.tabs.addTab(tab.title)
            self.tabs.setTabToolTip(position, tooltip(tab.tip))
        self.search = SearchBox(session)
        self._folder_name, self._count = ElidedLabel(role="heading"), label(role="muted")
        top_bar = self._top_bar(files, commands)
        self.sources, self.cluster_list = SourcePanel(session, files.add_source), ClusterList(listing)
        self.side = SideBar(self.sources, session.preferences)
        self.side.add_section("Clusters", "The tree of clusters", self.cluster_list, is_open=True)
        self.notices, self.sliders, self.filter_bar = Notices(), SliderBar(session), FilterBar(session)
        self.grid_page = GridPage(listing)
        self.grid = self.grid_page.grid
        self.inspector = Inspector(session, commands)
        self.pages: dict[str, QWidget] = {TABS[0].title: self.grid_page}
        self._middle, self._body = QStackedWidget(), QStackedWidget()
        self._middle.addWidget(self.grid_page)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self.splitter.addWidget(self.side)
        self.splitter.addWidget(framed(column(self.sliders, self.filter_bar, self._middle, spacing=0), "canvas"))
        self.splitter.addWidget(self.inspector)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([SIDE_WIDTH, 700, INSPECTOR_WIDTH])
        self._body.addWidget(self.splitter)
        layout = column(top_bar, self._body, self.notices, spacing=0)  # a notice at the foot moves nothing above it
        layout.setStretch(1, 1)
        self.setLayout(layout)

        self.search.returnPressed.connect(self._leave_search)
        self.tabs.currentChanged.connect(self._show_tab)
        self.cluster_list.chosen.connect(self._go_to_section)
        self.cluster_list.doubleClicked.connect(commands.rename.trigger)
        session.folder_changed.connect(lambda: self.tabs.setCurrentIndex(0))
        for changed in (session.folder_changed, session.collection_changed):
            changed.connect(self._show_folder)

    def page(self, title: str) -> QWidget:
        """Go to a tab."""
        self.tabs.setCurrentIndex([tab.title for tab in TABS].index(title))
        return self.pages[title]

    def reveal_selection(self) -> None:
        session = self._session
        self.tabs.setCurrentIndex(0)
        if session.current_image is None or len(session.selection) == 1:
            session.remove_terms("ranking")
        if self._listing.cursor() is None:
            session.set_filter(Filter(tuple(term for term in session.filter if isinstance(term, Inside))))
        self.grid.reveal_selection()
        self.grid.setFocus()

    def rename(self) -> None:
        if self.tabs.currentIndex() or self._listing.cursor() is None:
            self.reveal_selection()
        self.grid.rename()

    def _top_bar(self, files: FileCommands, commands: SelectionCommands) -> QWidget:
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
            self.pages[tab.title] = getattr(import_module(f"msnn_gui.qt.{module}"), name)(self._session)
            if tab.full_width:
                self._body.addWidget(framed(column(FilterBar(self._session), self.pages[tab.title], spacing=0)))
            else:
                self._middle.addWidget(self.pages[tab.title])
        self._body.setCurrentWidget(self.pages[tab.title].parentWidget() or self if tab.full_width else self.splitter)
        self.sliders.setVisible(tab.sliders)
        if not tab.full_width:
            self._middle.setCurrentWidget(self.pages[tab.title])
        if had_focus:
            (self.tabs if position else self.grid).setFocus()

    def _show_folder(self) -> None:
        folder, collection = self._session.folder, self._session.collection
        self._folder_name.setText((folder.name or str(folder)) if folder else "")
        self._folder_name.setToolTip(tooltip(str(folder)))
        self._count.setText(counted(len(collection.pictures), "image") if collection else "")
        self.search.setEnabled(collection is not None)

    def _go_to_section(self, section: Section) -> None:
        if self.tabs.currentIndex() == 0:
            self._session.remove_terms("ranking")
            if (position := self._listing.successor(section)) is not None:
                self.grid.scroll_to(self.grid.cells.span(position)[0])

    def _leave_search(self) -> None:
        (self.tabs if self.tabs.currentIndex() else self.grid).setFocus()
