"""The work of each stage. The heavy libraries load here, in the worker, and not when the window starts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from msnn_gui.clustering.result import Clustering, Controls, Indices
from msnn_gui.collection.model import CaptionChoice, Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress, spans
from msnn_gui.project.arrangement import Arrangement, Arranger, Focus
from msnn_gui.project.edits import ARRIVED, Edits
from msnn_gui.project.settings import Settings
from msnn_gui.workspace.branches import branches_in, details
from msnn_gui.workspace.cluster_ids import ClusterIds
from msnn_gui.workspace.outline import Outline
from msnn_gui.workspace.request import Request

if TYPE_CHECKING:
    from msnn_gui.collection.cache import Cache
    from msnn_gui.collection.opening import Scan
    from msnn_gui.explore.names import Namer
    from msnn_gui.pipeline import Analysis
    from msnn_gui.pipeline.scoring import Scores
    from msnn_gui.project.project import Project

PAPER_DEPTH = 200
MOST_NAMED_AT_ONCE = 200
NAMED_FIRST = 50


@dataclass(frozen=True, eq=False)
class Opened:
    scan: "Scan"
    project: "Project | None" = None
    table: Indices | None = None  # after a refresh: each earlier image's new index, or -1
    edits: Edits | None = None  # of a project file that is only read
    settings: Settings = field(default_factory=Settings)  # likewise


@dataclass(frozen=True, eq=False)
class Scored:
    analysis: "Analysis"
    scores: "Scores"
    focus: Focus | None
    asked: object  # the choices that led here
    select: Callable[[Controls], Clustering]  # remembers its last answers, which are all that an edit needs
    namer: "Namer"
    arranger: Arranger
    hasty_arranger: Arranger  # names only the best few


@dataclass(frozen=True, eq=False)
class Clusters:
    scored: Scored
    controls: Controls
    arrangement: Arrangement
    outline: Outline
    unnamed: list[Indices]  # the clusters that still wait for their names


def open_folder(
    progress: Progress,
    request: Request,
    cache: "Cache",
    earlier: Opened | None,
    on_pictures: Callable[[Progress, Sequence[Picture]], None],
) -> Opened:
    progress.report("Looking for images")
    from msnn_gui.collection.opening import check_choice, read_folder
    from msnn_gui.project.image_identity import renumbering
    from msnn_gui.project.project import Project, read_project

    if not earlier:
        check_choice(request.settings.captions)  # before the long work
    scan = read_folder(request.folder, cache, progress, partial(on_pictures, progress))
    table = renumbering(earlier.scan, scan, cache) if earlier else None
    if not request.saved:
        edits, settings = read_project(request.project_file, scan) if request.project_file else (None, Settings())
        return Opened(scan, None, table, edits, settings)
    project = Project(scan, cache)
    if earlier and earlier.project:
        project.carry_on_from(earlier.project)
    elif request.project_file:
        project.load(request.project_file)
    return Opened(scan, project, table)


def describe(progress: Progress, opened: Opened, choice: CaptionChoice, cache: "Cache") -> Collection:
    from msnn_gui.collection.opening import describe_folder

    return describe_folder(opened.scan, choice, cache, progress)


def correct(progress: Progress, collection: Collection, captions: Mapping[int, Any]) -> Collection:
    return collection.with_captions(captions) if captions else collection


def analyse(
    progress: Progress,
    collection: Collection,
    cache: "Cache",
    sources: Sequence[str],
    files: Sequence[Path],
    project: "Project | None",
) -> Iterator["Analysis"]:
    """Files of vectors that once worked must not keep the folder shut."""
    progress.report("Preparing")
    from msnn_gui import pipeline

    try:
        yield from pipeline.analyse(collection, cache, progress, sources, files)
    except UserError as error:
        if not (files and project and set(files) <= set(project.settings.vector_files)):
            raise
        for analysis in pipeline.analyse(collection, cache, progress, sources):
            yield replace(analysis, notes=(*analysis.notes, f"{error} Your own sources are left out."))


def score(
    progress: Progress,
    earlier: Scored | None,
    analysis: "Analysis",
    cache: "Cache",
    method: str,
    sources: tuple[str, ...],
    focus: Focus | None,
    k_max: int | None,
) -> Scored:
    progress.report("Finding clusters")
    from msnn_gui import pipeline
    from msnn_gui.explore.names import Namer

    # While the chosen sources are all still on their way, the others give something to look at.
    ready = tuple(name for name in analysis.sources if name in sources) or analysis.sources
    scores = pipeline.score(analysis, cache, progress, method, ready, focus.images if focus else None, k_max)
    progress.report("Naming clusters")
    namer = earlier.namer if earlier and earlier.analysis is analysis else Namer(analysis, cache)
    select = lru_cache(maxsize=2)(scores.select)

    def name_a_few(sets: Sequence[Indices], taken: Sequence[str], held_by: Sequence[Sequence[str]]) -> list[str]:
        return [*namer(sets[:NAMED_FIRST], taken, held_by[:NAMED_FIRST]), *[""] * (len(sets) - NAMED_FIRST)]

    arrangers = Arranger(scores, namer), Arranger(scores, name_a_few)
    return Scored(analysis, scores, focus, (method, sources, focus), select, namer, *arrangers)


def arrange(
    progress: Progress,
    earlier: Clusters | None,
    scored: Scored,
    controls: Controls,
    edits: Edits,
    ids: ClusterIds,
    hurry: bool,
) -> Clusters:
    """In a `hurry`, hundreds of new clusters are shown before they are named: `prepare` then does that."""
    is_current = earlier and not earlier.unnamed and (earlier.scored, earlier.controls) == (scored, controls)
    if earlier and is_current and _shaping(earlier.arrangement.edits) == _shaping(edits):
        return replace(earlier, arrangement=replace(earlier.arrangement, edits=edits))
    clustering = scored.select(controls)
    if clustering.tree and details(edits) and not scored.focus:
        clustering = scored.select(replace(controls, branches=branches_in(clustering.tree, edits)))
    unnamed = scored.namer.unknown([cluster.members for cluster in clustering.clusters]) if hurry else []
    unnamed = unnamed if len(unnamed) > MOST_NAMED_AT_ONCE else []
    arranger = scored.hasty_arranger if unnamed else scored.arranger
    arrangement = ids.assign(arranger.arrange(clustering, edits, scored.focus))
    dates = scored.analysis.collection.fields.date
    times = dates.numbers if dates and set(scored.scores.sources) - {"place"} == {"time"} else None
    return Clusters(scored, controls, arrangement, Outline(arrangement, scored.namer, times), unnamed)


def _shaping(edits: Edits) -> tuple[object, ...]:
    """All in them that bears on the clusters, as tags and stars do not."""
    return edits.kept, edits.removed.tobytes(), edits.notes.get(ARRIVED), details(edits)


def prepare(progress: Progress, scored: Scored, waiting: Clusters | None) -> tuple[Scored, Controls] | None:
    """Do what the next steps would wait for. Returns what it has names for, if any were wanted."""
    unnamed = waiting.unnamed if waiting else []
    for start, stop in spans(len(unnamed), NAMED_FIRST):
        progress.check()
        scored.namer(unnamed[start:stop])
    scored.scores.evidence(np.arange(2, dtype=np.int32)[: len(scored.analysis.collection.pictures)])  # loads its kernel
    return (scored, waiting.controls) if waiting else None
