"""The results of a search, and the commands that extend and refine them."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer

from msnn_gui.qt.commands.actions import command
from msnn_gui.qt.grid.listing import Cell, Section
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.widgets.banners import Offer
from msnn_gui.qt.widgets.basic import button, counted
from msnn_gui.workspace.filter import Matches
from msnn_gui.workspace.terms.search import Finding, LikeFile, Search, Similar, searcher_of

if TYPE_CHECKING:
    from msnn_gui.explore.search import Found
    from msnn_gui.qt.window import MainWindow

WARM_UP_MILLISECONDS = 1500  # after the clusters last changed, so that loading does not compete with a slider
IMPROVING = "Still reading the pictures, so this will improve."
WORDS_ONLY = "Only captions, file names and fields were searched. Searching the pictures takes the Concept source."


class SearchResults(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._session = session = window.session
        self._empty = window.browser.grid_page.empty
        self._commands = [
            command(
                window, "More like t&his", "Find more like the selection", lambda: self._refine(True), "Ctrl+Alt+Up"
            ),
            command(
                window,
                "Less like th&is",
                "Leave out the selection, and what is like it",
                lambda: self._refine(False),
                "Ctrl+Alt+Down",
            ),
        ]
        for action in self._commands:
            window.commands.add(action, "images", lambda: self._term and len(session.selection))
        self.more_button = button("Show more", "Also show the next best, which fit less surely", self._extend, "link")
        window.browser.filter_bar.add_button(self.more_button)
        window.listing.presenters.update(dict.fromkeys((Search, Similar, LikeFile), self._sections))
        window.listing.decorators["search"] = self._marked
        window.listing.changed.connect(self._explain)
        self._explain()

        self._warming = Job(self)
        self._idle = QTimer(self, singleShot=True, interval=WARM_UP_MILLISECONDS)
        self._idle.timeout.connect(self._warm_up)
        self._warmed: object = None
        session.arrangement_changed.connect(self._idle.start)
        session.folder_changed.connect(self._warming.cancel)

    @property
    def _term(self) -> Finding | None:
        term = self._session.matches.ranked_by if self._session.matches else None
        return term if isinstance(term, Finding) else None

    @property
    def _found(self) -> "Found | None":
        ranking = self._session.matches.ranking if self._session.matches else None
        return ranking.detail if ranking and self._term else None

    def _sections(self, term: Finding, matches: Matches) -> list[Section]:
        assert matches.ranking
        found: Found = matches.ranking.detail
        sure = found.scores[matches.images] > 0
        buttons = tuple(
            Offer(action.text().replace("&", ""), action.toolTip(), partial(self._refine, wanted))
            for action, wanted in zip(self._commands, (True, False), strict=True)
        )
        if term.more or term.less:
            buttons += (Offer("Start again", "Forget which images you wanted more or less of", self._forget),)
        facts = counted(int(sure.sum()), "image") + (f". {IMPROVING}" if found.improving else "")
        title = "Best matches" if isinstance(term, Search) else "Most alike"
        return [
            Section(title, matches.images[sure], facts=facts, buttons=buttons),
            Section("Less sure", matches.images[~sure], buttons=() if sure.any() else buttons),
        ]

    def _marked(self, image: int, cell: Cell) -> Cell:
        return cell._replace(badge="More like this") if self._term and image in self._term.more else cell

    def _explain(self) -> None:
        matches, term, found = self._session.matches, self._term, self._found
        self.more_button.setVisible(
            bool(term and found and np.isfinite(found.scores).sum() > len(found.images) + term.extra)
        )
        if matches and found and self._session.analysis:
            self.more_button.setText("Show more" if len(matches.images) else "Show the nearest")
            blind = isinstance(term, Search) and not searcher_of(self._session.analysis).sees_pictures
            if not len(matches.images) and (found.improving or blind):
                self._empty.advice.setText(IMPROVING if found.improving else WORDS_ONLY)

    def _extend(self) -> None:
        if self._term:
            self._session.add_term(self._term.extended())

    def _refine(self, wanted: bool) -> None:
        if not len(self._session.selection):
            self._session.notified.emit(f"First select the images that you want {'more' if wanted else 'less'} of.")
        elif self._term:
            self._session.add_term(self._term.refined(self._session.selection, wanted))
            self._session.select_images([])

    def _forget(self) -> None:
        if self._term:
            self._session.add_term(replace(self._term, more=(), less=()))

    def _warm_up(self) -> None:
        analysis = self._session.analysis
        if analysis and analysis is not self._warmed:
            self._warmed = analysis
            self._warming.start(lambda progress: searcher_of(analysis).warm_up(), lambda _: None)


def install(window: "MainWindow") -> None:
    SearchResults(window)
