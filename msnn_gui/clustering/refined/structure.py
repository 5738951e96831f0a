"""The slow part of the refined method: from neighbour lists to a graph and a tree of candidates."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.clustering.methods import SEARCH_DEPTH
from msnn_gui.clustering.refined.communities import communities, contracted, improved
from msnn_gui.clustering.refined.confirmation import confirm
from msnn_gui.clustering.refined.fusion import fuse, graph_of
from msnn_gui.clustering.refined.hierarchy import FINE_LEVELS, nested_levels
from msnn_gui.clustering.refined.islands import with_islands
from msnn_gui.clustering.refined.scale import choose_scale, rejoined
from msnn_gui.clustering.refined.trust import Prior, trust
from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress, parallel_map

LINKS = 40  # that each item brings to the graph
ATOM_LINKS = 8
ITEMS_PER_ATOM_RESOLUTION = 8  # gives atoms of about five items


@dataclass(frozen=True, eq=False)
class Structure:
    graph: Any  # symmetric, items × items
    cells: Indices  # each item's cell: a few items that no cut separates
    levels: Indices  # levels × cells, nested, from coarse to fine
    chosen: int  # the level that the default θ cuts at
    used: NDArray[np.bool_]  # for each source: whether it had a say

    def to_bytes(self) -> bytes:
        file, graph = io.BytesIO(), self.graph
        np.savez(file, graph.data, graph.indices, graph.indptr, self.cells, self.levels, self.chosen, self.used)
        return file.getvalue()

    @staticmethod
    def from_bytes(content: bytes) -> "Structure":
        weights, ends, starts, cells, levels, chosen, used = np.load(io.BytesIO(content)).values()
        graph = sparse.csr_array((weights, ends, starts), shape=(len(cells),) * 2)
        return Structure(graph, cells, levels, int(chosen), used)


def find_structure(lists: Sequence[Indices], priors: Sequence[Prior], progress: Progress) -> Structure:
    items = len(lists[0])
    depth = int(np.clip(items // 3, 4, SEARCH_DEPTH))
    sources = list(parallel_map(lambda one: confirm(one, depth), lists, progress, "Weighing the sources"))
    trusted = trust(sources, priors, progress)
    had_a_say = trusted.sum(axis=1) > 0
    if not had_a_say.any():
        nothing = sparse.csr_array((items, items), dtype=np.float32)
        return Structure(nothing, np.zeros(items, np.int32), np.zeros((FINE_LEVELS + 1, 1), np.int32), 0, had_a_say)
    used = np.flatnonzero(had_a_say).tolist()
    confidence = np.max([sources[number].confidence * (trusted[number] > 0) for number in used], axis=0)
    progress.report("Linking neighbours")
    weights = trusted[used] / np.maximum(trusted.sum(axis=0), 1e-12) * confidence
    absent = np.array([lists[number][:, 1] < 0 for number in used])
    links, strengths = fuse([sources[number].lists for number in used], weights, absent, progress)
    strengths = strengths[:, :LINKS]
    strengths *= (confidence / np.maximum(strengths.sum(axis=1), 1e-12))[:, None]
    graph, closest = (graph_of(links[:, :count], strengths[:, :count]) for count in (LINKS, ATOM_LINKS))
    # Atoms are tiny communities that stand in for their items while the scale is chosen.
    atoms = communities(
        closest, max(np.count_nonzero(confidence) / ITEMS_PER_ATOM_RESOLUTION, 8) / float(closest.data.sum())
    )
    labels, resolution = choose_scale(graph, atoms, progress)
    labels = rejoined(graph, improved(graph, labels, resolution / float(graph.data.sum()), np.random.default_rng(0)))
    by_degree = np.argsort(-closest.sum(axis=1), kind="stable").astype(np.int32)
    centres = by_degree[np.unique(atoms[by_degree], return_index=True)[1]]
    labels = with_islands(labels, links, centres)
    _, examples, places = np.unique(labels.astype(np.int64) * items + atoms, return_index=True, return_inverse=True)
    cells = places.astype(np.int32)
    levels, chosen = nested_levels(contracted(graph, cells), labels[examples], resolution, progress)
    return Structure(graph, cells, levels, chosen, had_a_say)
