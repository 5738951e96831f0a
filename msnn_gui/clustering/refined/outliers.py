"""Items that the sources together do not hold, and the groups that one modality alone makes of them."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from msnn_gui.clustering.fusion import undirected
from msnn_gui.clustering.methods import SEARCH_DEPTH
from msnn_gui.clustering.refined.constants import Constants
from msnn_gui.clustering.refined.dendrogram import Dendrogram, dendrogram
from msnn_gui.clustering.refined.joining import linked_by_rank
from msnn_gui.clustering.refined.modes import SAMPLE, has_valley
from msnn_gui.clustering.refined.source import Source
from msnn_gui.clustering.result import Indices, flatten
from msnn_gui.clustering.set_scores import SetScorer
from msnn_gui.clustering.significance import Doubles
from msnn_gui.progress import parallel_map, spans

Mask = NDArray[np.bool_]

NEAREST = 4  # as many as the smallest cluster gives an item
WANTED = 0.2  # the weight of links to an item, where the mean is 1
LINKS = 15
SMALLEST = 8  # items in a group that rests on one modality


def one_offs(sources: Sequence[Source], links: csr_array) -> Mask | None:
    """Items whose nearest are no nearer than unrelated ones can be, and that few of the other items link to.

    None unless a source knows how near that is.
    """
    margins = []
    for source in sources:
        if source.view is not None and source.hints.related is not None:
            nearest, cosines = source.lists[:, : NEAREST + 1], np.empty(len(source.lists), dtype=np.float32)
            for start, stop in spans(len(nearest), 256):
                rows = source.view.take(nearest[start:stop].ravel()).rows.reshape(stop - start, nearest.shape[1], -1)
                cosines[start:stop] = np.einsum("ij,ikj->i", rows[:, 0], rows[:, 1:]) / NEAREST
            margins.append(np.where(nearest[:, -1] >= 0, cosines - source.hints.related, 0))
    if not margins:
        return None
    far = np.sum(margins, axis=0) < 0
    return far & (~far @ links < WANTED)


def mean_cosines(tree: Dendrogram, sources: Sequence[Source]) -> Doubles | None:
    """Over each node's pairs of items, under a source that has a scale for them, if there is one."""
    view = next((source.view for source in sources if source.hints.related is not None), None)
    if view is None:
        return None
    sums, items = np.zeros((len(tree.sizes), view.vectors.shape[1]), dtype=np.float32), tree.layout[0]
    for start, stop in spans(len(items), 4096):
        leaves = tree.leaves[items[start:stop]]
        firsts = np.flatnonzero(np.diff(leaves, prepend=-1))
        sums[leaves[firsts]] += np.add.reduceat(view.take(items[start:stop]).rows, firsts)
    for run in tree.rounds:
        sums[run] = sums[tree.children[run]].sum(axis=1)
    pairs = np.einsum("ij,ij->i", sums, sums) - tree.sizes
    return pairs / np.maximum(tree.sizes * (tree.sizes - 1), 1)


def shares(links: csr_array, labels: Indices) -> NDArray[np.float64]:
    """For each item, the share of its links' weight that stays among items with its label."""
    rows = np.repeat(np.arange(len(labels), dtype=np.int32), np.diff(links.indptr))
    inside = np.bincount(rows, links.data * (labels[rows] == labels[links.indices]), len(labels))
    return inside / np.maximum(links.sum(axis=1), 1e-30)


def groups_by_one_modality(
    modalities: Sequence[Sequence[Source]],
    loose: Mask,
    doubtful: Sequence[tuple[Indices, float]] | None,
    constants: Constants,
) -> list[tuple[Indices, int]]:
    """Groups that do not overlap, each with the modality under which it is closed.

    They are mostly of `loose` items. If no scale for distances says which are, pass the `doubtful` clusters and their
    cohesions: a modality that holds one better may decide its members too.
    """

    def stands_out(members: Indices, cohesion: float, number: int) -> bool:
        """Any large region of a cloud is fairly closed, so it needs a valley too; and to be this modality's alone."""
        if doubtful is None and len(members) <= SEARCH_DEPTH:
            return True
        others = [scorer([members]).cohesions.max() for scorer in scorers if scorer is not scorers[number]]
        return 2 * max(others, default=0) < cohesion and any(_set_off(members, one) for one in modalities[number])

    def propose(number: int) -> list[tuple[float, Indices, int]]:
        sources = modalities[number]
        scorer, links = scorers[number], linked_by_rank(sources, LINKS)
        seeds = _seeds(links, loose, scorer, constants)
        groups = [
            (members, constants.closed) for members in _grown(seeds, links) if 2 * loose[members].sum() > len(members)
        ]
        cohesions = scorer([members for members, _ in doubtful or ()]).cohesions.max(axis=1)
        better = [entry for entry, cohesion in zip(doubtful or (), cohesions, strict=True) if cohesion > 0.8 * entry[1]]
        for grown, (members, cohesion) in zip(_grown([one for one, _ in better], links), better, strict=True):
            groups += [(grown, max(cohesion, constants.closed))] * (len(grown) < 1.5 * len(members))
        found = []
        for members, needed in groups:
            if len(members := _trimmed(members, sources[0])) >= SMALLEST:
                cohesion = float(scorer([members]).cohesions.max())
                if cohesion > needed and stands_out(members, cohesion, number):
                    found.append((cohesion, members, number))
        return found

    scorers = [SetScorer([source.lists for source in sources]) for sources in modalities]
    wanted = doubtful or loose.sum() >= SMALLEST
    found = [entry for entries in parallel_map(propose, range(len(modalities) if wanted else 0)) for entry in entries]
    kept = _disjoint([members for _, members, _ in found], [cohesion for cohesion, *_ in found], len(loose))
    return [(members, found[place][2]) for place, members in kept.items()]


def _seeds(links: csr_array, loose: Mask, scorer: SetScorer, constants: Constants) -> list[Indices]:
    """The most cohesive nodes in a tree of the loose items alone."""
    among, items = links[loose][:, loose], np.flatnonzero(loose).astype(np.int32)
    if not among.nnz:
        return []
    tree = dendrogram(undirected(among), constants.resolution)
    large = np.flatnonzero((tree.sizes >= SMALLEST) & (tree.shares < 0.999))
    nodes = [items[tree.members(node)] for node in large.tolist()]
    cohesions = scorer(nodes).cohesions.max(axis=1)
    promising = cohesions > constants.closed / 2
    return list(_disjoint(list(compress(nodes, promising)), cohesions[promising].tolist(), len(loose)).values())


def _disjoint(groups: list[Indices], cohesions: list[float], items: int) -> dict[int, Indices]:
    """By their places: the best groups, each without the few items that a better one has. Size breaks near ties."""
    free, kept = np.ones(items, dtype=bool), {}
    merits = cohesions + 0.1 * np.log([min(len(members), SEARCH_DEPTH) for members in groups])
    for place in np.argsort(-merits, kind="stable").tolist():
        if free[members := groups[place]].mean() > 0.8:
            kept[place] = members[free[members]]
            free[members] = False
    return kept


def _grown(seeds: list[Indices], links: csr_array) -> list[Indices]:
    """Each group after items have joined that have half their links there, and left that have under a quarter."""
    labels = np.full(links.shape[0], -1, dtype=np.int32)
    items, owners = flatten(seeds)
    for _ in range(3 if seeds else 0):
        labels[items] = owners
        pull = (links @ csr_array((np.ones(len(items)), (items, owners)), (len(labels), len(seeds)))).tocoo()
        belongs = pull.data > np.where(labels[pull.row] == pull.col, 0.25, 0.5)
        order = np.flatnonzero(belongs)[np.argsort(-pull.data[belongs], kind="stable")]
        items, first = np.unique(pull.row[order], return_index=True)
        owners, labels[:] = pull.col[order][first], -1
    ends = np.cumsum(np.bincount(owners, minlength=len(seeds)))
    return np.split(items[np.argsort(owners, kind="stable")].astype(np.int32), ends)[: len(seeds)]


def _set_off(members: Indices, source: Source) -> bool:
    if (view := source.view) is None:
        return True
    inside = np.zeros(len(view), dtype=bool)
    inside[members] = True
    sides = [np.flatnonzero(side & (source.lists[:, 1] >= 0)) for side in (inside, ~inside)]
    rows = [view.take(side[:: 1 + len(side) // SAMPLE]).rows for side in sides]
    if view.is_sparse:
        rows = [one[:, np.unique(rows[0].indices)].toarray() for one in rows]
    return has_valley(rows[0], rows[1], len(sides[0]), len(sides[1]))


def _trimmed(members: Indices, source: Source) -> Indices:
    """Without those twice as far from the rest as is usual. A tight group is the nearest thing to many strays."""
    if source.view is None or len(known := members[source.lists[members, 1] >= 0]) < SMALLEST:
        return members
    view, places = source.view.take(known), np.arange(len(known), dtype=np.int32)
    similarities = view.between(places[:: 1 + len(known) // 32], places)
    distances = 1 - similarities.clip(-1) if view.metric == "cosine" else -similarities
    distances = np.median(distances, axis=0)
    return np.setdiff1d(members, known[distances > 2 * np.median(distances) + 1e-6])


def members_by_label(labels: Indices) -> list[Indices]:
    items = np.argsort(labels, kind="stable").astype(np.int32)[np.count_nonzero(labels < 0) :]
    return np.split(items, np.flatnonzero(np.diff(labels[items])) + 1) if len(items) else []
