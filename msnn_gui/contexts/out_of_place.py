"""How unusual each region is in its company."""

import numpy as np
from scipy import sparse

from msnn_gui.contexts.kmeans import Floats, Indices, split, tally, unit
from msnn_gui.contexts.regions import Regions
from msnn_gui.progress import Progress, spans

STAGE = "Looking for what is out of place"
LOOKALIKES = 20
NEAR_FEATURES = 16  # among whose regions a region's look-alikes are sought
FULL_AREA = 0.06  # a smaller region counts for less, as it is harder to recognise


def lookalike_images(regions: Regions, progress: Progress) -> sparse.csr_array:
    """Regions × images: where the regions most like each one are, leaving out its own image."""
    members = split(np.arange(len(regions), dtype=np.int32), regions.features)
    rows, columns = [], []
    for feature, own in enumerate(members):
        progress.report(STAGE, feature, len(members))
        near = np.argsort(-(regions.centres @ regions.centres[feature]))[:NEAR_FEATURES]
        others: Indices = np.concatenate([members[each][:250] for each in near])
        for start, stop in spans(len(own), 1000):
            some = own[start:stop]
            cosines = unit(regions.codes[some]) @ unit(regions.codes[others]).T
            cosines[regions.images[some, None] == regions.images[others]] = -np.inf
            best = np.argpartition(-cosines, min(LOOKALIKES, len(others)) - 1)[:, :LOOKALIKES]
            row, place = np.nonzero(np.isfinite(np.take_along_axis(cosines, best, axis=1)))
            rows.append(some[row])
            columns.append(regions.images[others[best[row, place]]])
    shape = len(regions), int(regions.images[-1]) + 1
    return tally(np.concatenate(rows), np.concatenate(columns), None, shape).astype(np.float32)


def oddness(regions: Regions, lookalikes: sparse.csr_array, sums: Floats, progress: Progress) -> Floats:
    """From 0 to 2: one less the cosine between a region's usual company and that of its image as a whole.

    `sums` has a Random Indexing vector for each image. A region's usual company is their mean over its look-alikes'
    images, and not its feature's context vector, since an odd region is seldom typical of any feature. That mean
    is short for a region that goes with anything, such as a sky, and its length scales the result.
    """
    sums = unit(sums - sums[regions.covered].mean(axis=0))
    found = np.zeros(len(regions), np.float32)
    for first, last in spans(len(sums), 1000):
        progress.check()
        span = slice(regions.starts[first], regions.starts[last])
        usual, images = lookalikes[span] @ sums / LOOKALIKES, regions.images[span] - first
        whole = unit(tally(images, np.arange(len(images)), np.sqrt(regions.areas[span]), (1000, len(images))) @ usual)
        found[span] = np.linalg.norm(usual, axis=1) - (usual * whole[images]).sum(axis=1)
    # A backdrop is the company, and not the stranger in it.
    return found * np.sqrt(np.minimum(regions.areas / FULL_AREA, 1)) * (1 - regions.rims) ** 2
