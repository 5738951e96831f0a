"""Review's part in the rest of the window: its keys, Compare, and bursts as stacks in the main grid."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject

from msnn_gui.clustering.result import Indices
from msnn_gui.explore.review.findings import BURSTS
from msnn_gui.qt.commands.actions import command
from msnn_gui.qt.grid.listing import Cell
from msnn_gui.qt.tabs.review.compare import MOST, compare
from msnn_gui.qt.tabs.review.state import ReviewState
from msnn_gui.qt.tabs.review.tab import ReviewPanel

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow


def install(window: "MainWindow") -> None:
    Commands(window)


class Commands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session, self._state = window, window.session, ReviewState.of(window.session)
        self.stacks = stacks = Stacks(window, self._state)
        self.accept = command(window, "Accept &finding", "Do as Review proposes", lambda: self._decide(True), "Y")
        self.dismiss = command(
            window, "Not a pro&blem", "Take this off Review's list", lambda: self._decide(False), "N"
        )
        self.compare = command(window, "Co&mpare", "Side by side, with one zoom", self._compare, "C")
        self.open = command(window, "Open or close stac&k", "Show this burst's frames, or hide them", stacks.turn, "S")
        for action, applies in (
            (self.accept, self._is_reviewing),
            (self.dismiss, self._is_reviewing),
            (self.compare, lambda: len(self._compared()) > 1),
            (self.open, lambda: len(stacks.frames_of(self._session.current_image))),
        ):
            window.commands.add(action, "images", applies)
        window.browser.tabs.currentChanged.connect(window.commands.enable)
        self._state.changed.connect(window.commands.enable)

    def _panel(self) -> ReviewPanel | None:
        browser = self._window.browser
        page = browser.pages.get(browser.tabs.tabText(browser.tabs.currentIndex()))
        return page if isinstance(page, ReviewPanel) else None

    def _is_reviewing(self) -> bool:
        return bool(self._panel() and len(self._session.selection))

    def _decide(self, accept: bool) -> None:
        if panel := self._panel():
            (panel.accept_selected if accept else panel.dismiss_selected)()

    def _compared(self) -> Indices:
        """The selection, or the set that one selected image stands for."""
        selection, panel = self._session.selection, self._panel()
        if len(selection) == 1 and panel and (place := panel.listing.cursor()) and panel.kind.is_set:
            return panel.listing.sections[place.section].members
        if len(selection) == 1:
            return self.stacks.frames_of(int(selection[0]))
        return selection if len(selection) <= 4 * MOST else selection[:0]

    def _compare(self) -> None:
        compare(self._window, self._state, self._compared())


class Stacks(QObject):
    """In each section of the main grid, the best frame of a burst stands for the rest."""

    def __init__(self, window: "MainWindow", state: ReviewState) -> None:
        super().__init__(window)
        self._listing, self._session, self._state = window.listing, window.session, state
        self._bursts: dict[int, Indices] = {}  # by frame
        self._opened: set[int] = set()  # frames
        self.action = command(window, "Stack &bursts", "Show only the best frame of each burst", self._switch, "Ctrl+B")
        self.action.setCheckable(True)
        window.menus["View"].addAction(self.action)
        self._listing.orders["~stacks"] = self._thinned  # after any sorting
        self._listing.decorators["stacks"] = self._decorated
        state.changed.connect(self._follow)
        self._session.request_changed.connect(self._follow)
        self._session.collection_changed.connect(self._opened.clear)

    def frames_of(self, image: int | None) -> Indices:
        return self._bursts.get(-1 if image is None else image, np.zeros(0, np.int32))

    def turn(self) -> None:
        self._opened ^= set(self.frames_of(self._session.current_image).tolist())
        self._listing.rebuild()

    def _switch(self) -> None:
        self._state.choose(stacks=self.action.isChecked())

    def _follow(self) -> None:
        stacked, state = bool(self._state.choices.get("stacks")), self._state
        self.action.setEnabled(self._session.collection is not None)
        self.action.setChecked(stacked)
        state.want(self, stacked)
        found = state.review.left.get(BURSTS, ()) if stacked and state.review else ()
        bursts = {frame: one.images for one in found for frame in one.images.tolist()}
        if bursts.keys() != self._bursts.keys():
            self._bursts = bursts
            self._listing.rebuild()

    def _thinned(self, members: Indices) -> Indices:
        if not self._bursts:
            return members
        here = set(members.tolist())
        hidden = {
            frame
            for frame in here & self._bursts.keys() - self._opened
            if frame != next(other for other in self._bursts[frame] if other in here)
        }
        return members[~np.isin(members, list(hidden))]

    def _decorated(self, image: int, cell: Cell) -> Cell:
        if not len(frames := self.frames_of(image)):
            return cell
        place = frames.tolist().index(image) + 1
        return cell._replace(badge=f"{place} of {len(frames)}" if image in self._opened else f"{len(frames)} frames")
