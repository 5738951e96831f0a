"""From a request to a result, redoing only the stages that a change touches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msnn_gui.clustering.methods import DEFAULT_METHOD, METHODS
from msnn_gui.clustering.result import Controls, chosen_controls
from msnn_gui.collection.model import Picture
from msnn_gui.progress import Progress
from msnn_gui.project.edits import CAPTION, Edits
from msnn_gui.project.settings import Settings
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, own_names
from msnn_gui.workspace import steps
from msnn_gui.workspace.cluster_ids import ClusterIds
from msnn_gui.workspace.filter import Filter, Matches
from msnn_gui.workspace.request import Request, with_saved
from msnn_gui.workspace.result import Result
from msnn_gui.workspace.stages import Inputs, Stage, Stages
from msnn_gui.workspace.steps import Clusters, Opened, Scored
from msnn_gui.workspace.terms.clusters import Inside

if TYPE_CHECKING:
    from msnn_gui.collection.cache import Cache
    from msnn_gui.project.project import Project

NO_EDITS = Edits()


class Runner(Stages):
    """Change `request`, or make an edit, and then call `settle` or `advance`."""

    def __init__(self, eager: bool = False) -> None:
        """An `eager` runner computes the default sources even while they are not chosen, for search and names."""
        super().__init__(
            [
                Stage("opened", self._opening, self._open),
                Stage("described", self._describing, steps.describe),
                Stage("collection", self._correcting, steps.correct),
                Stage("analysis", self._analysing, steps.analyse),
                Stage("scored", self._scoring, self._score),
                Stage("clusters", self._arranging, self._arrange, quick=True),
                Stage("matches", self._matching, self._match, heeds_stop=False),
                Stage("prepared", self._preparing, steps.prepare, heeds_stop=False),
            ]
        )
        self.request: Request | None = None
        self.default_sources = DEFAULT_SOURCES
        self.on_pictures: Callable[[Progress, Sequence[Picture]], None] = lambda progress, pictures: None
        self.holds: Callable[[], bool] = lambda: False  # whether better clusters should wait for the person
        self.waiting: Scored | None = None
        self._eager = eager
        self._ids = ClusterIds()
        self._whole: tuple[Inputs, Scored] | None = None  # the last without a focus, so that leaving one is instant
        self._selected: dict[Any, tuple[Inputs, Any]] = {}

    @cached_property
    def cache(self) -> "Cache":
        from msnn_gui.collection.cache import Cache

        return Cache()

    @property
    def opened(self) -> Opened | None:
        return self.values.get("opened")

    @property
    def scored(self) -> Scored | None:
        return self.values.get("scored")

    @property
    def project(self) -> "Project | None":
        return self.opened.project if self.opened else None

    @property
    def settings(self) -> Settings:
        return self.request.settings if self.request else Settings()

    @property
    def filter(self) -> Filter:
        return self.request.filter if self.request else Filter()

    @property
    def method(self) -> str:
        return self.settings.method if self.settings.method in METHODS else DEFAULT_METHOD

    @property
    def sources(self) -> tuple[str, ...]:
        """Those that are chosen, whether or not they are ready."""
        settings = self.settings
        return (
            (*self.default_sources, *own_names(settings.vector_files)) if settings.sources is None else settings.sources
        )

    @property
    def controls(self) -> Controls | None:
        """None while the scores are not yet those of the chosen method and focus."""
        inside, scored = self.filter.find(Inside), self.scored
        if scored is None or (scored.scores.method, scored.focus) != (self.method, inside and inside.focus):
            return None
        chosen = inside or self.settings
        return chosen_controls(scored.scores.defaults, chosen.theta, chosen.k_min, chosen.k_max)

    @property
    def result(self) -> Result | None:
        if "collection" not in self.values:
            return None
        values, matches = self.values, self.values.get("matches") if self.filter else None
        result = Result(values["collection"], self.cache, self.project, self._edits, values.get("analysis"))
        if clusters := values.get("clusters"):
            scored, controls, arrangement, outline = (
                clusters.scored,
                clusters.controls,
                clusters.arrangement,
                clusters.outline,
            )
            result = replace(result, scores=scored.scores, controls=controls, arrangement=arrangement, outline=outline)
            if result.analysis and not set(scored.scores.sources) <= set(result.analysis.sources):
                result = replace(result, analysis=scored.analysis)  # the clusters still rest on a dropped source
        return replace(result, matches=matches)

    @property
    def is_naming(self) -> bool:
        """Whether some of the clusters on show still wait for their names."""
        return bool("clusters" in self.values and self.values["clusters"].unnamed)

    def open(self, request: Request | None) -> None:
        """Start on another folder, or on none."""
        self.request, self.stopped, self._ids = request, False, ClusterIds()
        self._forget_from("opened")

    def refresh(self) -> None:
        """Read the folder again. Edits, settings, the filter and the clusters' ids carry on."""
        self.stopped = False
        self.redo("opened")

    def choose(self, **changes: Any) -> None:
        """Change some of the settings. Inside a focus, θ and k are the focus's own."""
        assert self.request
        if changes.get("method", self.method) != self.method:
            changes = dict.fromkeys(("theta", "k_min", "k_max")) | changes
        elif inside := self.filter.find(Inside):
            own = {name: changes.pop(name) for name in ("theta", "k_min", "k_max") if name in changes}
            self.set_filter(self.filter.with_term(replace(inside, **own)) if own else self.filter)
        self.request = replace(self.request, settings=replace(self.settings, **changes))

    def set_filter(self, terms: Filter) -> None:
        assert self.request
        self.request = replace(self.request, filter=terms)

    def release(self) -> None:
        """Take up the better clusters that were waiting."""
        if self.waiting:
            self.values["scored"], self.waiting = self.waiting, None

    def take(self, name: str, value: Any) -> None:
        if name == "opened":
            self._take_folder(value)
        elif name == "scored":
            shown = self.scored
            if shown and shown.asked == value.asked and not shown.analysis.complete and self.holds():
                self.waiting = value
                return
            self.waiting = None
        elif name == "prepared" and value is None:
            return
        super().take(name, value)

    def _take_folder(self, opened: Opened) -> None:
        assert self.request
        if opened.table is not None:
            self._ids.renumber(opened.table, len(opened.scan.pictures))
            self.set_filter(Filter(tuple(term.renumbered(opened.table) for term in self.filter)))
        else:
            saved = opened.project.settings if opened.project else opened.settings
            self.request = replace(self.request, settings=with_saved(self.settings, saved))
        self._forget_from("described")

    def _forget_from(self, name: str) -> None:
        names = [stage.name for stage in self.stages]
        self.forget(*names[names.index(name) :])
        self.waiting = self._whole = None
        self._selected = {}

    @property
    def _edits(self) -> Edits:
        return self.project.edits if self.project else (self.opened and self.opened.edits) or NO_EDITS

    def _opening(self) -> Inputs | None:
        return (self.request.folder,) if self.request else None

    def _open(self, progress: Progress, _: object) -> Opened:
        assert self.request
        return steps.open_folder(progress, self.request, self.cache, self.opened, self.on_pictures)

    def _describing(self) -> Inputs | None:
        return (self.opened, self.settings.captions, self.cache) if self.opened else None

    def _correcting(self) -> Inputs | None:
        return (self.values["described"], self._edits.notes.get(CAPTION) or {}) if "described" in self.values else None

    def _analysing(self) -> Inputs | None:
        if "collection" not in self.values:
            return None
        chosen, files = self.sources, self.settings.vector_files
        own = dict(zip(own_names(files), files, strict=True))
        wanted = {*(self.default_sources if self._eager else ()), *chosen} - set(own)
        used = tuple(path for name, path in own.items() if self._eager or name in chosen)
        return self.values["collection"], self.cache, tuple(sorted(wanted)), used, self.project

    def _scoring(self) -> Inputs | None:
        if not (analysis := self.values.get("analysis")):
            return None
        inside, k_max = self.filter.find(Inside), self.settings.k_max
        deep = k_max if self.method == "paper" and k_max and k_max > steps.PAPER_DEPTH else None
        return analysis, self.cache, self.method, self.sources, inside and inside.focus, deep

    def _score(self, progress: Progress, *inputs: Any) -> Scored:
        if (whole := self._whole) and whole[0] == inputs:
            return whole[1]
        scored = steps.score(progress, self.scored, *inputs)
        if scored.focus is None:
            self._whole = inputs, scored
        return scored

    def _arranging(self) -> Inputs | None:
        shown: Clusters | None = self.values.get("clusters")
        if controls := self.controls:
            scored = self.scored
        elif shown:
            scored, controls = shown.scored, shown.controls
        else:
            return None
        return (
            scored,
            controls,
            self._edits,
            self._ids,
            self._eager and self.values.get("prepared") != (scored, controls),
        )

    def _arrange(self, progress: Progress, *inputs: Any) -> Clusters:
        return steps.arrange(progress, self.values.get("clusters"), *inputs)

    def _preparing(self) -> Inputs | None:
        shown: Clusters | None = self.values.get("clusters")
        if not (self._eager and shown) or shown.controls != (self.controls or shown.controls):
            return None
        return shown.scored, shown if shown.unnamed else None

    def _matching(self) -> Inputs | None:
        if not self.filter or not (result := self.result):
            return None
        needs = {term: term.inputs(result) for term in self.filter}
        return None if None in needs.values() else (needs, _Aside(result))

    def _match(self, progress: Progress, needs: dict[Any, Inputs], aside: "_Aside") -> Matches:
        earlier, selected = self._selected, {}
        for term, inputs in needs.items():
            known = earlier.get(term)
            selected[term] = known if known and known[0] == inputs else (inputs, term.select(aside.result, progress))
        progress.check()
        self._selected = selected
        return Matches.of({term: found for term, (_, found) in selected.items()}, len(aside.result.collection.pictures))


class _Aside:
    """Rides along with a stage's inputs without counting as a change: each term says what it depends on."""

    def __init__(self, result: Result) -> None:
        self.result = result

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Aside)
