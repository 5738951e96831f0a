"""The slow part of the refined method: from the sources to a tree of candidate clusters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from msnn_gui.clustering.fusion import undirected
from msnn_gui.clustering.refined.agreement import agreeing_sets
from msnn_gui.clustering.refined.candidates import FINER, Candidates, candidates, no_candidates
from msnn_gui.clustering.refined.constants import FITTED, Constants
from msnn_gui.clustering.refined.dendrogram import Dendrogram, dendrogram
from msnn_gui.clustering.refined.events import events
from msnn_gui.clustering.refined.joining import Joined, join, linked_by_rank
from msnn_gui.clustering.refined.modes import keep_single_modes_whole
from msnn_gui.clustering.refined.outliers import (
    Mask,
    groups_by_one_modality,
    mean_cosines,
    members_by_label,
    one_offs,
    shares,
)
from msnn_gui.clustering.refined.snn_rerank import reranked
from msnn_gui.clustering.refined.source import Source
from msnn_gui.clustering.result import Indices, flatten
from msnn_gui.clustering.threads import serial_blas
from msnn_gui.clustering.view import Floats
from msnn_gui.progress import Progress

FAINT_LINK = 1e-3
DIFFUSE = 0.9  # of the variance of all items
FIRM = 0.95  # the share of a cluster's links that stay inside


@dataclass(frozen=True, eq=False)
class Cut:
    """A dendrogram, and which of its nodes split by default."""

    graph: csr_array
    tree: Dendrogram
    splits: NDArray[np.bool_]
    points: Floats | None

    @property
    def labels(self) -> Indices:
        return self.tree.labels(self.splits)


def find_structure(sources: Sequence[Source], progress: Progress, constants: Constants = FITTED) -> Candidates:
    with serial_blas():
        cut, used = default_cut(sources, progress, constants)
        if cut is None:
            return no_candidates(len(sources[0].lists), used)
        progress.check()
        splits, default = cut.tree.splits(constants, FINER), cut.splits[:, None]
        splits = np.where(FINER > 0, splits | default, (splits | (FINER == 0)) & default)
        typicality = shares(cut.graph, cut.labels) ** 2 * cut.graph.sum(axis=1)
        return candidates(cut.tree, splits, typicality, cut.points, [one.lists for one in sources], used)


def default_cut(sources: Sequence[Source], progress: Progress, constants: Constants) -> tuple[Cut | None, Mask]:
    """None if no item is linked to another; and for each source, whether it had a say."""
    progress.report("Weighing the sources")
    sources = [one if one.view is not None else replace(one, lists=reranked(one.lists)) for one in sources]
    sets, used = agreeing_sets(sources), np.zeros(len(sources), dtype=bool)
    if not sets:
        return None, used
    chosen, joined = _best_set(sources, sets, constants, progress)
    used[chosen] = True
    progress.report("Finding clusters")
    links, groups = _with_fixed_groups(sources, chosen, sets, joined, used, constants)
    progress.check()
    return _cut(
        replace(joined, links=links), constants, groups, [sources[n] for n in chosen]
    ) if links.nnz else None, used


def _cut(joined: Joined, constants: Constants, groups: Sequence[Indices] = (), sources: Sequence[Source] = ()) -> Cut:
    graph, fixed = undirected(joined.links), _numbered(groups, joined.links.shape[0])
    tree = dendrogram(graph, constants.resolution, fixed)
    items, starts = tree.layout
    free, alike = fixed[items[starts]] < 0, mean_cosines(tree, sources)
    tree = tree if alike is None else replace(tree, alike=np.where(free, alike, np.nan))
    splits = tree.splits(constants, np.zeros(1))[:, 0] & free
    if joined.points is not None:
        splits = keep_single_modes_whole(tree, splits, joined.points, tree.mixtures(constants))
    return Cut(graph, tree, splits, joined.points)


def _best_set(
    sources: Sequence[Source], sets: list[list[int]], constants: Constants, progress: Progress
) -> tuple[list[int], Joined]:
    """The sources measured on the items themselves; or else the most that agree; or else the clearest clusters."""

    def standing(numbers: list[int]) -> tuple[bool, int]:
        hints = [sources[number].hints for number in numbers]
        return any(one.role in ("content", "appearance") for one in hints), len({one.modality or one for one in hints})

    def clarity(joined: Joined) -> float:
        if not joined.links.nnz:
            return -1
        cut = _cut(joined, constants)
        labels = cut.labels
        sizes = np.bincount(labels + 1)[labels + 1]
        return round(float(np.mean(shares(cut.graph, labels) * (1 - sizes / len(sizes)) * (labels >= 0))), 1)

    rivals = [numbers for numbers in sets if standing(numbers) == max(map(standing, sets))]
    joins = ((numbers, join([sources[number] for number in numbers], constants, progress)) for numbers in rivals)
    return next(joins) if len(rivals) == 1 else max(joins, key=lambda entry: clarity(entry[1]))


def _with_fixed_groups(
    sources: Sequence[Source],
    chosen: list[int],
    sets: list[list[int]],
    joined: Joined,
    used: Mask,
    constants: Constants,
) -> tuple[csr_array, list[Indices]]:
    """The links without one-offs, and the groups that they do not decide. Marks the sources that do as `used`."""
    links, items = joined.links, joined.links.shape[0]
    views = {sources[number].hints.role: sources[number].view for number in chosen}
    if set(views) <= {"time", "place"} and None not in views.values():
        rows = {role: view.rows for role, view in views.items() if view}
        groups = members_by_label(events(rows.get("time"), rows.get("place")))
        return _inside(links, groups), groups
    if len(chosen) == 1 and (values := views.get("category")):
        held = csr_array(values.rows != 0)
        commonest = csr_array(held * held.sum(axis=0)).argmax(axis=1)
        groups = members_by_label(np.where(values.present, commonest, -1))
        return _inside(links, groups), groups
    by_modality: dict[object, list[int]] = {}
    for number in sorted(number for numbers in sets for number in numbers):
        # Rankings that are fused already cannot show that they hold a group better alone.
        if sources[number].hints.role != "content" and (sources[number].view or number not in chosen):
            by_modality.setdefault(sources[number].hints.modality or number, []).append(number)
    modalities = [numbers for numbers in by_modality.values() if numbers != chosen]
    out = one_offs([sources[number] for number in chosen], links)
    found = []
    if modalities:
        loose, doubtful = _weakly_held(joined, constants) if out is None else (out, None)
        found = groups_by_one_modality(
            [[sources[n] for n in numbers] for numbers in modalities], loose, doubtful, constants
        )
    groups = [members for members, _ in found]
    free = _numbered(groups, items) < 0
    if not (free := free if out is None else free & ~out).all():
        links = _inside(links, [np.flatnonzero(free).astype(np.int32)], chained=False)
    for modality in {modality for _, modality in found}:
        own = [sources[number] for number in modalities[modality]]
        around = linked_by_rank(own, constants.links)
        links = links + _inside(around, [members for members, its in found if its == modality])
        used[modalities[modality]] = True
    return links, groups


def _weakly_held(joined: Joined, constants: Constants) -> tuple[Mask, list[tuple[Indices, float]]]:
    """The items without links or in a cluster as diffuse as the whole; and the leaky clusters, with their cohesions."""
    if not joined.links.nnz:
        return np.ones(joined.links.shape[0], dtype=bool), []
    cut, points = _cut(joined, constants), joined.points
    labels, leaky = cut.labels, []
    held, loose = shares(cut.graph, labels), labels < 0
    spread = 0 if points is None else points[:: 1 + len(points) // 2000].var(axis=0).sum()
    for members in members_by_label(labels):
        if points is not None and points[members[:: 1 + len(members) // 200]].var(axis=0).sum() > DIFFUSE * spread:
            loose[members] = True
        elif (cohesion := float(held[members].mean())) < FIRM:
            leaky.append((members, cohesion))
    return loose, leaky


def _numbered(groups: Sequence[Indices], items: int) -> Indices:
    labels = np.full(items, -1, dtype=np.int32)
    members, owners = flatten(groups)
    labels[members] = owners
    return labels


def _inside(links: csr_array, groups: Sequence[Indices], chained: bool = True) -> csr_array:
    """Only the links within a group, and faint ones along it, so that each group is connected."""
    labels = _numbered(groups, links.shape[0])
    own = np.repeat(labels, np.diff(links.indptr))
    kept = links.copy()
    kept.data *= (own >= 0) & (own == labels[links.indices])
    kept.eliminate_zeros()
    if not chained:
        return kept
    members, owners = flatten(groups)
    steps = np.flatnonzero(np.diff(owners) == 0)
    faint = np.full(len(steps), FAINT_LINK, dtype=np.float32)
    return kept + csr_array((faint, (members[steps], members[steps + 1])), shape=links.shape)
