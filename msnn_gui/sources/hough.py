"""The Hough histogram: each edge pixel votes for its line, by 8 directions × 8 offsets from the centre."""

import numpy as np

from msnn_gui.clustering.view import Floats
from msnn_gui.sources.extractor import PixelFunction, Pixels
from msnn_gui.sources.histograms import SIDE, gradients, shares

DIRECTIONS = 8
OFFSETS = 8


def _bins() -> np.ndarray:
    """Directions × pixels: the bin of the line through that pixel in that direction."""
    y, x = (np.indices((SIDE, SIDE)).reshape(2, -1) + 0.5) / SIDE - 0.5
    angles = np.arange(DIRECTIONS)[:, None] * np.pi / DIRECTIONS
    offsets = np.clip((x * np.cos(angles) + y * np.sin(angles) + 0.5) * OFFSETS, 0, OFFSETS - 1).astype(np.uint8)
    return offsets + OFFSETS * np.arange(DIRECTIONS, dtype=np.uint8)[:, None]


_BINS = _bins()
_PIXELS = np.arange(SIDE * SIDE)


def hough_histogram(pixels: Pixels) -> Floats:
    strength, direction = gradients(pixels)
    nearest = (direction.ravel() * DIRECTIONS + np.float32(0.5)).astype(np.intp) & (DIRECTIONS - 1)
    return shares(np.bincount(_BINS.take(nearest * len(_PIXELS) + _PIXELS), strength.ravel(), DIRECTIONS * OFFSETS))


EXTRACTOR = PixelFunction("hough", 2, hough_histogram, "l1")
