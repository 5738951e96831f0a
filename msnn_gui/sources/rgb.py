"""The probability-weighted RGB histogram: a pixel counts for more, the rarer its colour is in the block around it."""

import numpy as np

from msnn_gui.clustering.view import Floats
from msnn_gui.sources.extractor import PixelFunction, Pixels
from msnn_gui.sources.histograms import SIDE, shares, shrunk

COLOURS = 4**3
BLOCK = 8
_BLOCK_OF_LINE = np.arange(SIDE) // BLOCK
_FIRST_BINS = (_BLOCK_OF_LINE[:, None] * (SIDE // BLOCK) + _BLOCK_OF_LINE) * COLOURS


def weighted_rgb_histogram(pixels: Pixels) -> Floats:
    levels = shrunk(pixels) >> 6
    colours = levels[..., 0] * 16 + levels[..., 1] * 4 + levels[..., 2]
    counts = np.bincount((_FIRST_BINS + colours).ravel(), minlength=(SIDE // BLOCK) ** 2 * COLOURS)
    # n pixels of one colour in a block, each weighted by 1 / √n.
    return shares(np.sqrt(counts.astype(np.float32)).reshape(-1, COLOURS).sum(axis=0))


EXTRACTOR = PixelFunction("rgb", 2, weighted_rgb_histogram, "l1")
