"""From region descriptors to features: the types of region that recur in a collection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from msnn_gui.contexts.kmeans import Floats, cosine_kmeans, unit
from msnn_gui.progress import Progress

Codes = NDArray[np.int8]

AXES = 96
WHITENING = 0.25  # the power of its variance by which each axis is divided; 0.5 would make them all equal
REGIONS_PER_FEATURE = 12
MOST_FEATURES = 4096


@dataclass(frozen=True, eq=False)
class Projection:
    """Shortens descriptors to their main axes, a byte for each, so that a million regions fit in memory."""

    mean: Floats
    axes: Floats

    @classmethod
    def learn(cls, descriptors: Floats) -> "Projection":
        mean = descriptors.mean(axis=0)
        centred = descriptors - mean
        variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
        scale = (np.maximum(variances[-AXES:], 0) + 1e-3 * variances[-1] + 1e-9) ** WHITENING
        return cls(mean, (axes[:, -AXES:] / scale).astype(np.float32))

    def __call__(self, descriptors: Floats) -> Codes:
        return np.rint(127 * unit((descriptors - self.mean) @ self.axes)).astype(np.int8)


def learn_features(codes: Codes, progress: Progress) -> Floats:
    """The unit centre of each feature. `codes` are all the regions, their images in random order."""
    size = min(MOST_FEATURES, max(len(codes) // REGIONS_PER_FEATURE, min(len(codes), 32)))
    sample = unit(codes[: MOST_FEATURES * REGIONS_PER_FEATURE])
    first = sample[np.random.default_rng(0).choice(len(sample), size, replace=False)]
    return cosine_kmeans(sample, first, progress, rounds=10)
