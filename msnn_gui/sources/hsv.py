"""The HSV histogram: 12 hues × 3 saturations × 3 brightnesses."""

import cv2

from msnn_gui.clustering.view import Floats
from msnn_gui.sources.extractor import PixelFunction, Pixels
from msnn_gui.sources.histograms import shares, shrunk


def hsv_histogram(pixels: Pixels) -> Floats:
    hsv = cv2.cvtColor(shrunk(pixels), cv2.COLOR_RGB2HSV_FULL)
    return shares(cv2.calcHist([hsv], [0, 1, 2], None, [12, 3, 3], [0, 256] * 3))


EXTRACTOR = PixelFunction("hsv", 2, hsv_histogram, "l1")
