"""Whether points have more than one mode. A neighbour graph has communities even where they have not."""

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.refined.dendrogram import Dendrogram
from msnn_gui.clustering.view import Floats

FEW_DIMENSIONS = 4  # in so few, any part of a cloud is a good community
LEAK = 0.03  # -ln(cohesion) of the parts of a single mode is above this for each dimension, and of real classes below
SEALED = 0.15  # a part of n points that loses under this × n^(-1 / dimensions) of its links has a gap around it
SAMPLE = 400  # points on each side
DEEP = 0.6  # a valley's density against the lower of the two modes
SURE = 3.0  # standard deviations
MOST_TRIED = 24  # parts of one node


def keep_single_modes_whole(
    tree: Dendrogram, splits: NDArray[np.bool_], points: Floats, mixtures: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """`splits`, without the nodes whose parts are no more closed than any cloud's, and have no valley between them."""
    splits, (items, starts) = splits.copy(), tree.layout

    # For each node, sums over its parts in the cut.
    inside, squares = tree.inside.copy(), tree.volumes**2
    for run in tree.rounds:
        for sums in (inside, squares):
            sums[run] = np.where(splits[run], sums[tree.children[run]].sum(axis=1), sums[run])

    def has_modes(node: int) -> bool:
        chance = squares[node] / tree.volumes[node] ** 2
        cohesion = (inside[node] / tree.inside[node] - chance) / (1 - chance)
        dimensions = _dimensions(points[tree.members(node)[:: 1 + int(tree.sizes[node]) // 100]])
        if dimensions > FEW_DIMENSIONS and cohesion > max(np.exp(-LEAK * dimensions), 0.5):
            return True
        parts = tree.children[node].tolist()
        for part in parts:
            size, rest = int(tree.sizes[part]), int(tree.sizes[node] - tree.sizes[part])
            leak = 1 - tree.inside[part] / tree.volumes[part]
            if leak * max(size / rest, 1) < SEALED * min(size, rest) ** (-1 / max(dimensions, 1)):
                return True
            others = starts[node] + np.arange(0, rest, 1 + rest // SAMPLE)
            others[others >= starts[part]] += size
            if has_valley(points[tree.members(part)[:: 1 + size // SAMPLE]], points[items[others]], size, rest):
                return True
            if splits[part] and len(parts) < MOST_TRIED:
                parts += tree.children[part].tolist()
        return False

    waiting = np.flatnonzero(splits & (tree.parents < 0)).tolist()
    for node in waiting:
        splits[node] = mixtures[node] or has_modes(node)
        waiting += [child for child in tree.children[node].tolist() if splits[node] and splits[child]]
    return tree.from_the_top(splits)


def _dimensions(points: Floats) -> float:
    """The participation ratio: how many directions the points would fill if they spread alike in all."""
    centred = (points - points.mean(axis=0)).astype(np.float64)
    products = centred @ centred.T
    lengths = products.diagonal()
    return float((lengths.sum() ** 2 - lengths @ lengths) / (np.square(products).sum() - lengths @ lengths + 1e-30))


def has_valley(first: Floats, second: Floats, first_size: int, second_size: int) -> bool:
    """Whether the density dips on the line between two samples' means, of sets of these sizes."""
    if min(len(first), len(second)) < 2:
        return False
    means = first.mean(axis=0), second.mean(axis=0)
    middle, direction = (means[0] + means[1]) / 2, means[1] - means[0]
    sides = []
    for sample, mean, sign in ((first, means[0], -1), (second, means[1], 1)):
        # Each point is left out of the direction, or any two sets would be apart in many dimensions.
        pull = np.einsum("ij,ij->i", sample - middle, sample - mean) / (len(sample) - 1)
        sides.append(np.sort((sample - middle) @ direction - sign * pull))
    low, high = (side[len(side) // 2] for side in sides)
    centres, reach = np.linspace(low, high, 13), (high - low) / 6
    counts = np.array([np.searchsorted(s, centres + reach) - np.searchsorted(s, centres - reach) for s in sides])
    worth = np.array([first_size / len(first), second_size / len(second)])
    density, variance = worth @ counts, worth**2 @ counts
    valley, peak = 2 + density[2:-2].argmin(), 0 if density[0] < density[-1] else -1
    depth = density[peak] - density[valley]
    deep = density[valley] < DEEP * density[peak]
    return bool(high > low and deep and depth > SURE * np.sqrt(variance[peak] + variance[valley]))
