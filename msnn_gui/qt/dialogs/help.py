"""The Help menu: a short guide, the shortcuts, and what the app is."""

import html
from collections.abc import Iterable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QTabWidget, QTextBrowser, QWidget

from msnn_gui.qt.commands.actions import command, keys_of
from msnn_gui.qt.platform import desktop_entry
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import button, column, row, show_dialog
from msnn_gui.sources.catalogue import SOURCES

PAGES = ("How it works", "Shortcuts", "About")
GUIDE = {
    "Clusters": "Images that keep appearing among each other's nearest neighbours form a cluster. The best come first, "
    "and in each the most typical images. An image can be in two clusters, or in none.",
    "Chips and scores": "A source is one way of comparing images. A cluster's chips name the kinds of source that hold "
    "it together, strongest first, and its score says how far above chance they do so.",
    "θ and k": "θ sets how finely groups are told apart, and k the sizes that they may have. Both regroup as you drag.",
    "The filter": "A search, a chip, a tag and a field's value each narrow the view, and show as pills above the grid. "
    "Every tab and Export obey them. Esc drops the last one.",
    "Tags": "Tags are your own headings, nested with a slash, and change only when you say. From a name or a few "
    "examples the app suggests more images, with a dashed outline: Y accepts and N rejects.",
    "Review": "Lists copies, bursts, poor pictures, wrong labels and leaks between splits. What you set aside leaves "
    "the clusters and the clean subset, and can be put back.",
    "Your edits": "Every correction, tag and star is saved at once, can be undone, and outlasts the sliders, new files "
    "and a restart. Your image files are never changed.",
}
IN_THE_GRID = {
    "Arrows, Home, End, Page Up, Page Down": "Move among images and headers",
    "Shift with an arrow or a click": "Select a range",
    "Ctrl with a click": "Add to the selection, or take from it",
    "Enter or Space": "View an image large; expand or fold a cluster",
    "Menu key": "The commands for the selection",
    "Tab": "The next control, or a slider's other handle",
}


def help_entries(window: QWidget, session: Session) -> list[QAction]:
    def show(page: int) -> None:
        show_dialog(HelpDialog(window, page))

    add = partial(command, window)
    entries = [
        add("&How it works", "Clusters, sources and sliders in a few lines", partial(show, 0), "F1"),
        add(
            "&Shortcuts",
            "Everything that the keyboard can do",
            partial(show, 1),
            QKeySequence.StandardKey.WhatsThis,
            "Ctrl+/",
        ),
        add("&About", "The version, and the methods' authors", partial(show, 2)),
    ]
    if desktop_entry.APPLIES:
        tip = "Put msnn-gui among your desktop's applications"
        entries.insert(
            2, add("Add to the applications &menu", tip, lambda: session.notified.emit(desktop_entry.install()))
        )
    return entries


class HelpDialog(QDialog):
    def __init__(self, window: QWidget, page: int) -> None:
        super().__init__(window)
        self.pages = QTabWidget()
        self.pages.setAccessibleName("Help")
        for title, text in zip(PAGES, (_guide(), _shortcuts(window), _about()), strict=True):
            browser = QTextBrowser()
            browser.setAccessibleName(title)
            browser.document().setDocumentMargin(14)
            browser.setHtml(text)
            self.pages.addTab(browser, title)
        self.pages.setCurrentIndex(page)
        self.setLayout(
            column(self.pages, row(None, button("Close", "Close the help", self.accept)), margins=(14, 4, 14, 12))
        )
        self.setWindowTitle("Help")
        self.resize(640, 600)


def _guide() -> str:
    paragraphs = "".join(f"<h4>{title}</h4><p>{text}</p>" for title, text in GUIDE.items())
    return paragraphs + _table("Sources", ((source.title, source.description) for source in SOURCES.values()))


def _shortcuts(window: QWidget) -> str:
    tables = [_table("In the grid", IN_THE_GRID.items())]
    for menu in window.findChildren(QMenu):
        if keyed := [(keys_of(action), action.iconText()) for action in menu.actions() if keys_of(action)]:
            tables.append(_table(menu.title().replace("&", ""), keyed))
    return "".join(tables)


def _about() -> str:
    from importlib.metadata import version

    return (
        f"<h3>msnn-gui {version('msnn-gui')}</h3><p>Sorts a folder of images into named groups, each tagged with what "
        "holds it together. Everything runs on this computer; the network is used only to download the models.</p>"
        "<p>It builds on multi-source shared nearest neighbours (Hamzaoui, Joly and Boujemaa, 2010), Blobworld regions "
        "and Random Indexing, and uses the models DINOv2-small, all-MiniLM-L6-v2 and SigLIP 2.</p>"
        "<p>The sample is public-domain art from the Open Clip Art Library. The window is made with Qt for Python, "
        "under the LGPL.</p>"
    )


def _table(title: str, rows: Iterable[tuple[str, str]]) -> str:
    cells = "".join(
        f"<tr><td width='30%'><b>{html.escape(key)}</b></td><td>{html.escape(text)}</td></tr>" for key, text in rows
    )
    return f"<h4>{title}</h4><table width='100%' cellpadding='3'>{cells}</table>"
