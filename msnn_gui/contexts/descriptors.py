"""Two descriptions of a region: Blobworld's own, and the subject model's patch vectors averaged over it."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.contexts.blobworld import Mask, Segmentation, colour_bins, region_means
from msnn_gui.contexts.kmeans import Floats, unit

COLOUR_BINS = (5, 10, 10)  # L*, a*, b*
LOOK_SIZE = math.prod(COLOUR_BINS) + 12
# Against a colour histogram of length 1: mean L*, a*, b*; three textures; centre x, y; size; three second moments.
_WEIGHTS = np.array([1 / 60, 1 / 40, 1 / 40, 1, 1, 1, 0.3, 0.6, 0.6, 0.2, 0.2, 0.2])


def describe_look(segmentation: Segmentation) -> Floats:
    """Each region's colour histogram, mean colour and texture, and shape: (regions, LOOK_SIZE)."""
    mask, bins = segmentation.mask, math.prod(COLOUR_BINS)
    cells = mask.astype(np.intp) * bins + colour_bins(segmentation.lab, COLOUR_BINS)
    histograms = np.bincount(cells.ravel(), minlength=(int(mask.max()) + 1) * bins).reshape(-1, bins)
    y, x = (np.indices(mask.shape) + 0.5) / np.reshape(mask.shape, (2, 1, 1))
    planes = (np.moveaxis(segmentation.lab, -1, 0), segmentation.texture, [x, y, x * x, y * y, x * y])
    means = np.hstack([region_means(mask, np.ascontiguousarray(each, np.float32)) for each in planes])
    across, down = means[:, 6], means[:, 7]
    moments = means[:, 8:] - np.column_stack([across * across, down * down, across * down])
    moments /= moments[:, :2].sum(axis=1, keepdims=True) + 1e-6  # elongation and slant, whatever the size
    rest = np.column_stack([means[:, :8], np.sqrt(areas(mask)), moments]) * _WEIGHTS
    return np.hstack([unit(np.sqrt(histograms)), rest], dtype=np.float32)


def describe_subject(mask: Mask, patches: Floats) -> Floats:
    """The mean of the patch vectors (rows, columns, width) that each region covers: (regions, width)."""
    cover = np.array([
        cv2.resize((mask == region).astype(np.float32), patches.shape[1::-1], interpolation=cv2.INTER_AREA).ravel()
        for region in range(int(mask.max()) + 1)
    ])  # fmt: skip
    # Squaring favours the patches that show nothing else.
    return unit(cover**2 @ patches.reshape(-1, patches.shape[2]))


def areas(mask: Mask) -> NDArray[np.float64]:
    """Each region's share of the image."""
    return np.bincount(mask.ravel()) / mask.size


def placement(mask: Mask) -> NDArray[np.float64]:
    """Each region's share of the image and of the image's rim: (regions, 2). A backdrop has most of the rim."""
    rim = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    return np.column_stack([areas(mask), np.bincount(rim, minlength=int(mask.max()) + 1) / len(rim)])
