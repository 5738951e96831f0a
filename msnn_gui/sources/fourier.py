"""The Fourier histogram: the spectrum's amplitude in 6 rings × 8 wedges."""

import cv2
import numpy as np

from msnn_gui.clustering.view import Floats
from msnn_gui.sources.extractor import PixelFunction, Pixels
from msnn_gui.sources.histograms import SIDE, grey, shares

RING_EDGES = (1.5, 4, 8, 14, 24, 40, 64)  # cycles across the image
WEDGES = 8
BINS = (len(RING_EDGES) - 1) * WEDGES


def _bins() -> np.ndarray:
    """The bin of each frequency in the upper half of the spectrum; BINS for those outside the rings."""
    down, across = np.meshgrid(np.arange(SIDE // 2), np.fft.fftfreq(SIDE, 1 / SIDE), indexing="ij")
    rings = np.digitize(np.hypot(down, across), RING_EDGES) - 1
    wedges = np.rint(np.arctan2(down, across) / np.pi * WEDGES).astype(int) % WEDGES
    return np.where((rings >= 0) & (rings < len(RING_EDGES) - 1), rings * WEDGES + wedges, BINS).ravel()


_BINS = _bins()
_WINDOW = np.sqrt(np.outer(np.hanning(SIDE), np.hanning(SIDE))).astype(np.float32)  # or the borders look like edges


def fourier_histogram(pixels: Pixels) -> Floats:
    image = grey(pixels)
    spectrum = cv2.dft((image - image.mean()) * _WINDOW, flags=cv2.DFT_COMPLEX_OUTPUT)[: SIDE // 2]
    return shares(np.bincount(_BINS, np.abs(spectrum.view(np.complex64)).ravel())[:BINS])


EXTRACTOR = PixelFunction("fourier", 2, fourier_histogram, "l1")
