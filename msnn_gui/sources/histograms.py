"""What the five visual histograms share."""

import cv2
import numpy as np

from msnn_gui.clustering.view import Floats
from msnn_gui.sources.extractor import Pixels

SIDE = 128


def shrunk(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)


def grey(pixels: Pixels) -> Floats:
    return shrunk(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)).astype(np.float32)


def gradients(pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """The strength of the edge at each pixel, and its direction from 0 to 1 for half a turn."""
    across, down = cv2.spatialGradient(shrunk(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)))
    strength, angle = cv2.cartToPolar(across.astype(np.float32), down.astype(np.float32))
    half_turns = angle * np.float32(1 / np.pi)
    return strength, half_turns - np.floor(half_turns)


def shares(counts: np.ndarray) -> Floats:
    """The square root of each bin's share, so that a sky does not drown all else. A blank image gives zeros."""
    return np.sqrt(counts.ravel() / (counts.sum() or 1)).astype(np.float32)
