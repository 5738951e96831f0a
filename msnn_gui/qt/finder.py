"""Searching by words, by selected images and by a file from outside. The results go to the listing."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, QTimer, Signal

from msnn_gui.progress import Progress
from msnn_gui.project.edits import NO_IMAGES
from msnn_gui.qt.grid.listing import Listing, Results, Section
from msnn_gui.qt.grouper import Grouper
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.qt.workspace import Workspace

if TYPE_CHECKING:
    from msnn_gui.explore.search import Searcher
    from msnn_gui.pipeline import Analysis

WARM_UP_MILLISECONDS = 1000  # after the clusters last changed: loading a model would make a slider stutter


class Finder(QObject):
    found = Signal()
    query_dropped = Signal()  # the results are no longer those of the typed words

    def __init__(self, workspace: Workspace, listing: Listing, grouper: Grouper) -> None:
        super().__init__(workspace)
        self._workspace, self._listing, self._grouper = workspace, listing, grouper
        self.job, self.warming = Job(self), Job(self)
        self._idle = QTimer(self, singleShot=True, interval=WARM_UP_MILLISECONDS)
        self._idle.timeout.connect(self._warm_up)
        workspace.arrangement_changed.connect(self._idle.start)
        self.job.failed.connect(workspace.notified)
        self._searchers: list[Searcher] = []  # that of the present analysis, once a worker has made it
        self._last: Callable[[Searcher, Progress], Results] | None = None
        self._sources = grouper.sources
        workspace.collection_changed.connect(self.clear)
        workspace.analysis_changed.connect(self._take_analysis)
        workspace.images_requested.connect(self.list_images)
        grouper.changed.connect(self._take_sources)

    def search(self, query: str) -> None:
        if not query.strip():
            self._close()
            return

        groups = self._workspace.arrangement.groups if self._workspace.arrangement else ()

        def find(searcher: "Searcher", progress: Progress) -> Results:
            from msnn_gui.explore.search import is_named

            found = searcher.text(query, progress)
            exact, related = found.images[: found.exact], found.images[found.exact :]
            named = np.concatenate([NO_IMAGES, *(group.members for group in groups if is_named(group.name, query))])
            named = named[np.sort(np.unique(named, return_index=True)[1])]
            sections = (
                Section("With these words", exact),
                Section("In clusters of this name", named[~np.isin(named, exact)]),
                Section("Related in meaning", related[~np.isin(related, named)]),
            )
            return Results(f"“{query.strip()}”", sections)

        self._run(find)

    def find_similar(self) -> None:
        chosen = self._workspace.chosen_images()

        def find(searcher: "Searcher", _: Progress) -> Results:
            similar = searcher.similar(chosen, self._sources).images[len(chosen) :]
            examples = (Section("Your selection", chosen),) if len(chosen) <= 12 else ()
            return Results(
                f"Like {counted(len(chosen), 'selected image')}", (*examples, Section("Most alike first", similar))
            )

        self.query_dropped.emit()
        self._run(find)

    def find_like_file(self, path: Path) -> None:
        def find(searcher: "Searcher", progress: Progress) -> Results:
            found = searcher.like_file(path, progress, self._sources)
            return Results(f"Like {path.name}", (Section("Most alike first", found.images),))

        self.query_dropped.emit()
        self._run(find)

    def list_images(self, title: str, images: ArrayLike) -> None:
        self.clear()
        self._show(Results(title, (Section(title, np.asarray(images, np.int32)),)))

    def clear(self) -> None:
        self.query_dropped.emit()
        self._close()

    def _close(self) -> None:
        self.job.cancel()
        self._last = None
        self._listing.show_results(None)

    def _run(self, find: Callable[["Searcher", Progress], Results], announce: bool = True) -> None:
        self._last, analysis, searchers = find, self._workspace.analysis, self._searchers
        if analysis is None:
            self._workspace.notified.emit("The search will run as soon as the images have been measured.")
            return

        def work(progress: Progress) -> Results:
            progress.report("Searching")
            return find(_searcher(analysis, searchers), progress)

        self.job.start(work, self._show if announce else self._listing.show_results)

    def _warm_up(self) -> None:
        analysis, searchers = self._workspace.analysis, self._searchers
        if analysis and analysis.complete and not searchers:
            self.warming.start(lambda progress: _searcher(analysis, searchers).warm_up(progress), lambda _: None)

    def _show(self, results: Results) -> None:
        self._listing.show_results(results)
        if self._listing.cursor() is None:  # commands must not act on what can no longer be seen
            self._workspace.select_groups([])
        self.found.emit()

    def _take_analysis(self) -> None:
        self._searchers = []
        self.warming.cancel()
        if self._last:
            self._run(self._last, announce=False)

    def _take_sources(self) -> None:
        if self._grouper.sources != self._sources:
            self._sources = self._grouper.sources
            if self._last:
                self._run(self._last, announce=False)


def _searcher(analysis: "Analysis", made: list["Searcher"]) -> "Searcher":
    from msnn_gui.explore.search import Searcher

    if not made:
        made.append(Searcher(analysis))
    return made[0]
