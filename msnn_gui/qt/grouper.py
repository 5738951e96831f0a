"""From an analysis to the clusters on screen. A control repeats its own stage and later ones, never earlier ones."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from msnn_gui.clustering.methods import DEFAULT_METHOD, METHODS
from msnn_gui.clustering.result import Clustering, Controls, Indices
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement, Arranger, Focus
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.workspace import Workspace
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, SOURCES

if TYPE_CHECKING:
    from msnn_gui.explore.names import Namer
    from msnn_gui.pipeline import Analysis, Scores

REST_MILLISECONDS = 400  # after the last change, before settings are saved and pictures are studied for names
NAMING_BATCHES = (6, 20, 60, 200, 600)  # the classifier is slow, so the best clusters get their names first


@dataclass(frozen=True, eq=False)
class _Scored:
    analysis: "Analysis"
    scores: "Scores"
    select: Callable[[Controls], Clustering]  # remembers its last answer, which is all that an edit needs
    namer: "Namer"
    arranger: Arranger
    focus: Focus | None


class Grouper(QObject):
    changed = Signal()  # the method, the sources, the focus, or whether better clusters are waiting
    controls_replaced = Signal()  # other than through `set_controls`
    saved = Signal()
    refocused = Signal(object)  # clusters of another focus are now on show; carries the focus before, or None

    method: str
    may_classify: bool  # Cancel must not be undone by the next slider move
    focus: Focus | None
    _shown_focus: Focus | None
    _unticked: set[str]
    _saved_sources: tuple[str, ...] | None
    _controls: Controls | None  # None while the defaults are in force
    _whole_controls: Controls | None  # put aside during a focus
    _scored: _Scored | None
    _whole: _Scored | None  # the last without a focus, so that leaving one is instant
    _better: _Scored | None

    def __init__(self, workspace: Workspace, user_is_busy: Callable[[], bool]) -> None:
        super().__init__(workspace)
        self._workspace, self._user_is_busy = workspace, user_is_busy
        self.scoring, self.arranging, self.naming = Job(self), Job(self), Job(self)
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self._at_rest)
        self._start_afresh()
        workspace.collection_changed.connect(self._start_afresh)
        workspace.analysis_changed.connect(self._take_analysis)

    @property
    def sources(self) -> tuple[str, ...]:
        """Those that are ticked, whether or not they are ready."""
        own = self._workspace.analysis.sources if self._workspace.analysis else ()
        return tuple(name for name in dict.fromkeys([*SOURCES, *own]) if name not in self._unticked)

    @property
    def controls(self) -> Controls | None:
        return self._controls or (self._scored.scores.defaults if self._scored else None)

    @property
    def is_adjustable(self) -> bool:
        """False while another method or focus, with controls of its own, is being scored."""
        return self._scored is not None and (self._scored.scores.method, self._scored.focus) == (
            self.method,
            self.focus,
        )

    @property
    def is_adjusted(self) -> bool:
        return self._scored is not None and self.controls != self._scored.scores.defaults

    @property
    def has_better_clusters(self) -> bool:
        return self._better is not None

    @property
    def is_first_look(self) -> bool:
        """Whether the clusters are from the quick sources alone."""
        return self._scored is not None and not self._scored.analysis.complete

    @property
    def is_current(self) -> bool:
        """False from a request for new scores until they arrive, which they never do if it is cancelled."""
        return self._scored is not None and not self._awaited

    @property
    def busy(self) -> bool:
        return self.scoring.busy or self.arranging.busy

    def set_method(self, method: str) -> None:
        if method != self.method:
            self.method, self._controls, self._whole_controls = method, None, None
            self._choose_anew()

    def set_sources(self, ticked: Iterable[str]) -> None:
        self._unticked = (self._unticked | set(self.sources)) - set(ticked)
        self._choose_anew()

    def set_controls(self, controls: Controls | None) -> None:
        """None brings back the defaults."""
        self._controls, self._unsaved = controls, True
        if controls is None:
            self.controls_replaced.emit()
        if self._better:
            self.show_better_clusters()
        else:
            self.regroup()

    def focus_on(self, title: str, images: Indices) -> None:
        """Cluster only these images, with controls of their own."""
        if self._workspace.project:
            self.save()
            if self.focus is None:
                self._whole_controls = self._controls
            self.focus, self.focus_title, self._controls = Focus(images, self._workspace.project.edits), title, None
            self._score()

    def leave_focus(self) -> None:
        if self.focus:
            self.focus, self._controls = None, self._whole_controls
            self._score()

    def show_better_clusters(self) -> None:
        if self._better:
            self._adopt(self._better)

    def resume(self) -> None:
        self.may_classify = True
        self._score()

    def restore_settings(self) -> None:
        """Take up the method, sources and controls that the project was saved with."""
        project = self._workspace.project
        if project and project.settings and project.settings.method in METHODS:
            self.method, self._controls, self.focus = project.settings.method, project.settings.controls, None
            self._saved_sources = project.settings.sources
            self._unticked = set(SOURCES) - set(self._saved_sources)
        self._take_analysis()

    def regroup(self) -> None:
        """Select clusters with the present controls, and lay the present edits over them."""
        scored, project = self._scored, self._workspace.project
        controls = self.controls if self.is_adjustable else self._workspace.controls
        if scored is None or controls is None or project is None:
            return
        edits = project.edits
        self._rest.stop()
        self.naming.cancel()

        def show(arrangement: Arrangement) -> None:
            self._workspace.set_clusters(scored.scores, controls, arrangement)
            self._rest.start()
            if scored.focus is not self._shown_focus:
                before, self._shown_focus = self._shown_focus, scored.focus
                self.refocused.emit(before)

        self.arranging.follow(lambda _: scored.arranger.arrange(scored.select(controls), edits, scored.focus), show)

    def save(self) -> None:
        project, controls = self._workspace.project, self.controls
        if self._unsaved and project and controls and self.focus is None and not self.scoring.busy:
            from msnn_gui.project.project import Settings

            self._unsaved = False
            project.remember(Settings(self.method, self.sources, controls))
            self.saved.emit()

    def _start_afresh(self) -> None:
        for job in (self.scoring, self.arranging, self.naming):
            job.cancel()
        self._rest.stop()
        self.method, self.focus_title = DEFAULT_METHOD, ""
        self._unticked = set(SOURCES) - set(DEFAULT_SOURCES)
        self.focus = self._shown_focus = self._controls = self._whole_controls = None
        self._scored = self._whole = self._better = self._saved_sources = None
        self._unsaved = self._awaited = False
        self.may_classify = True
        self.restore_settings()

    def _take_analysis(self) -> None:
        if self._workspace.analysis and self._saved_sources is not None:  # only now are the user's own sources known
            self._unticked |= set(self._workspace.analysis.sources) - set(SOURCES) - set(self._saved_sources)
            self._saved_sources = None
        self._score(unasked=True)

    def _choose_anew(self) -> None:
        self._unsaved = True
        self._score()

    def _score(self, unasked: bool = False) -> None:
        analysis, cache = self._workspace.analysis, self._workspace.cache
        self._better = None
        self.changed.emit()
        if analysis is None or cache is None:
            return
        method, focus, controls, earlier = self.method, self.focus, self._controls, self._scored
        # While the ticked sources are all still on their way, the others give something to look at.
        sources = tuple(name for name in analysis.sources if name in self.sources) or analysis.sources
        whole = self._whole
        if (
            whole
            and not focus
            and (whole.analysis, whole.scores.method, whole.scores.sources) == (analysis, method, sources)
        ):
            self.scoring.cancel()
            self._adopt(whole)
            return

        def work(progress: Progress) -> _Scored:
            progress.report("Finding clusters")
            from msnn_gui.explore.names import Namer
            from msnn_gui.pipeline import score

            scores = score(analysis, cache, progress, method, sources, focus.images if focus else None)
            progress.report("Naming clusters")
            namer = earlier.namer if earlier and earlier.analysis is analysis else Namer(analysis, cache)
            select = lru_cache(maxsize=1)(scores.select)
            clusters = select(controls or scores.defaults).clusters
            namer.study([cluster.members for cluster in clusters], progress, classify=False)
            return _Scored(analysis, scores, select, namer, Arranger(scores, namer), focus)

        self._awaited = True
        self.scoring.start(work, self._offer if unasked else self._adopt)

    def _offer(self, scored: _Scored) -> None:
        """Slower sources have arrived. Someone in the middle of something keeps their clusters until they are done."""
        if self.is_first_look and self._user_is_busy():
            self._better, self._awaited = scored, False
            self.changed.emit()
        else:
            self._adopt(scored)

    def _adopt(self, scored: _Scored) -> None:
        self._scored, self._better, self._awaited = scored, None, False
        if scored.focus is None:
            self._whole = scored
        self.arranging.cancel()
        self.regroup()
        self.changed.emit()

    def _at_rest(self) -> None:
        self.save()
        scored, arrangement = self._scored, self._workspace.arrangement
        if scored is None or arrangement is None or self.busy:
            return
        sets = [group.members for group in arrangement.groups]

        counts = [count for count in NAMING_BATCHES if count < len(sets)] + [len(sets)] if self.may_classify else []

        def study(progress: Progress) -> bool:
            """Stops at the first new names. Showing them leads back here for the rest."""
            colours_are_new = scored.namer.study(sets, progress, classify=False)
            return colours_are_new or any(scored.namer.study(sets[:count], progress) for count in counts)

        self.naming.start(study, lambda changed: self.regroup() if changed else None)
