"""Small closed groups, which modularity glues to something larger: the paper's balls, where their SR is nearly 1."""

import numpy as np

from msnn_gui.clustering.paper.candidates import ball_cohesions
from msnn_gui.clustering.refined.communities import renumbered
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.significance import Doubles

SMALLEST = 8  # but as few as 4 in a small collection
SIZE_POWER = 0.05  # a closed group may hold smaller ones, so the larger wins a near tie
NEAR_LINKS = 10
CLOSED = 0.7  # the SR that an island must keep after the deductions for its links with its host
OUTFLOW_WEIGHT = 0.3


def best_balls(lists: Indices, centres: Indices) -> tuple[Indices, Doubles]:
    """The size and SR of each centre's most closed ball. SR is 0 if the list may end before the group does."""
    depth = lists.shape[1]
    cohesions = ball_cohesions(lists, centres) * (np.arange(1, depth + 1) >= np.clip(len(lists) // 20, 4, SMALLEST))
    sizes = 1 + np.argmax(cohesions * np.arange(1, depth + 1) ** SIZE_POWER, axis=1).astype(np.int32)
    return sizes, cohesions[np.arange(len(centres)), sizes - 1] * (sizes < depth)


def with_islands(labels: Indices, links: Indices, centres: Indices) -> Indices:
    """`labels`, with each island as a cluster of its own. `links` is each item's neighbours in order."""
    lists = np.column_stack([np.arange(len(links), dtype=np.int32), links])
    sizes, closures = best_balls(lists, centres)
    island, found = np.zeros(len(links), dtype=np.int32), []  # numbered from 1
    for place in np.argsort(-closures * sizes**SIZE_POWER, kind="stable"):
        members = lists[centres[place], : sizes[place]]
        if closures[place] > CLOSED and not island[members].any():
            found.append(place)
            island[members] = len(found)
    # A part of a class is closed too, but the rest of its cluster links to it, and it links mostly to the rest.
    leaving = (island[links] != island[:, None]) & (links >= 0)
    within_host = leaving & (labels[links] == labels[:, None])
    inflow = np.bincount(island[links[:, :NEAR_LINKS][within_host[:, :NEAR_LINKS]]], minlength=len(found) + 1)[1:]
    to_host, to_anywhere = (np.bincount(island, one.sum(axis=1))[1:] for one in (within_host, leaving))
    deductions = inflow / (NEAR_LINKS * sizes[found]) + OUTFLOW_WEIGHT * to_host / np.maximum(to_anywhere, 1)
    apart = np.append(False, closures[found] - deductions > CLOSED)
    return renumbered(np.where(apart[island], len(labels) + island, labels))
