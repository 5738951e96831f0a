"""Items that the sources together do not hold, and the groups that one modality alone makes of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from msnn_gui.clustering.fusion import undirected
from msnn_gui.clustering.refined.constants import Constants
from msnn_gui.clustering.refined.dendrogram import dendrogram
from msnn_gui.clustering.refined.joining import linked_by_rank
from msnn_gui.clustering.refined.source import Source
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.set_scores import SetScorer
from msnn_gui.clustering.view import View

Mask = NDArray[np.bool_]

NEAREST = 4  # as many as the smallest cluster gives an item
WANTED = 0.2  # the weight of links to an item, where the mean is 1
LINKS = 10
LOOSE = 0.9
SMALLEST = 8  # items in a group that rests on one modality


def one_offs(sources: Sequence[Source], links: csr_array) -> Mask | None:
    """Items whose nearest are no nearer than unrelated ones can be, and that few of the other items link to.

    None unless a source knows how near that is.
    """
    margins = []
    for source in sources:
        if source.view is not None and source.hints.related is not None:
            nearest = source.lists[:, 1 : NEAREST + 1]
            cosines = np.mean([source.view.pairs(source.lists[:, 0], column) for column in nearest.T], axis=0)
            margins.append(np.where(nearest[:, -1] >= 0, cosines - source.hints.related, 0))
    if not margins:
        return None
    far = np.sum(margins, axis=0) < 0
    return far & (~far @ links < WANTED)


def shares(links: csr_array, labels: Indices) -> NDArray[np.float64]:
    """For each item, the share of its links' weight that stays among items with its label."""
    rows = np.repeat(np.arange(len(labels), dtype=np.int32), np.diff(links.indptr))
    inside = np.bincount(rows, links.data * (labels[rows] == labels[links.indices]), len(labels))
    return inside / np.maximum(links.sum(axis=1), 1e-30)


def groups_by_one_modality(
    modalities: Sequence[Sequence[Source]], holds: NDArray[np.float64], constants: Constants
) -> list[tuple[Indices, int]]:
    """Groups without an item in common, each with the modality under which it is closed.

    `holds` says how firmly each item is in a cluster already, from 0 to 1. Most of a group's items are loosely held.
    """
    found, loose = [], holds < LOOSE
    for number, sources in enumerate(modalities if loose.sum() >= SMALLEST else ()):
        groups = _grown(sources, loose, constants)
        groups = [members for members in groups if len(members) >= SMALLEST and loose[members].mean() > 0.5]
        cohesions = SetScorer([source.lists for source in sources])(groups).cohesions.max(axis=1)
        found += [(cohesion, members, number) for cohesion, members in zip(cohesions.tolist(), groups, strict=True)]
    free, kept = np.ones(len(loose), dtype=bool), []
    for cohesion, members, number in sorted(found, key=lambda entry: -entry[0]):
        if cohesion > max(constants.closed, holds[members].mean()) and free[members].mean() > 0.8:
            kept.append((members[free[members]], number))
            free[members] = False
    return kept


def _grown(sources: Sequence[Source], loose: Mask, constants: Constants) -> list[Indices]:
    """Clusters of the loose items, after every item has joined the one that has most of its links, if any has."""
    links = linked_by_rank(sources, LINKS)
    among = links[loose][:, loose]
    if not among.nnz:
        return []
    tree, labels = dendrogram(undirected(among), constants.resolution), np.full(len(loose), -1, dtype=np.int32)
    labels[loose] = tree.labels(tree.splits(constants, np.zeros(1))[:, 0])
    half = links.sum(axis=1) / 2
    for _ in range(3):
        items = np.flatnonzero(labels >= 0)
        belonging = csr_array((np.ones(len(items), np.float32), (items, labels[items])), (len(loose), len(tree.sizes)))
        pull = (links @ belonging).tocoo()
        most = pull.data > half[pull.row]
        labels[:] = -1
        labels[pull.row[most]] = pull.col[most]
    return [_trimmed(members, sources[0].view) for members in members_by_label(labels)]


def _trimmed(members: Indices, view: View | None) -> Indices:
    """Without those twice as far from the rest as is usual. A tight group is the nearest thing to many strays."""
    if view is None or len(known := members[view.present[members]]) < SMALLEST:
        return members
    similarities = view.between(known[:: 1 + len(known) // 32], known)
    distances = (1 - similarities.clip(-1) if view.metric == "cosine" else -similarities).mean(axis=0)
    return np.setdiff1d(members, known[distances > 2 * np.median(distances) + 1e-6])


def members_by_label(labels: Indices) -> list[Indices]:
    items = np.argsort(labels, kind="stable").astype(np.int32)[np.count_nonzero(labels < 0) :]
    return np.split(items, np.flatnonzero(np.diff(labels[items])) + 1) if len(items) else []
