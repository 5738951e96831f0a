"""The edge orientation histogram: 12 directions × 3 strengths."""

import cv2
import numpy as np

from msnn_gui.clustering.view import Floats
from msnn_gui.sources.extractor import PixelFunction, Pixels
from msnn_gui.sources.histograms import gradients, shares

DIRECTIONS = 12
WEAKEST_EDGE = 16  # Sobel's response; each further band of strength starts four times higher


def edge_histogram(pixels: Pixels) -> Floats:
    strength, direction = gradients(pixels)
    bands = np.log2(np.maximum(strength, 1) / WEAKEST_EDGE) / 2
    # Half a bin's shift puts level and upright edges in the middle of a bin.
    shifted = direction * DIRECTIONS + np.float32(0.5)
    counts = cv2.calcHist([shifted, bands], [0, 1], None, [DIRECTIONS + 1, 3], [0, DIRECTIONS + 1, 0, 3.3])
    counts[0] += counts[-1]
    return shares(counts[:-1])


EXTRACTOR = PixelFunction("edges", 2, edge_histogram, "l1")
