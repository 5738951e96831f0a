"""Regions as pictures."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from msnn_gui.contexts.blobworld import Mask, enlarge

Pixels = NDArray[np.uint8]

_GHOST = 36  # opacity, of 255
_OUTLINE = np.array([140, 146, 160, 255])  # shows on light and dark grounds


def cut_out(pixels: Pixels, mask: Mask, number: int) -> Pixels:
    """The region's bounding box as RGBA, transparent outside the region."""
    alpha = _inside(pixels, mask, number)
    left, top, width, height = cv2.boundingRect(alpha)
    return np.dstack([pixels, alpha])[top : top + max(height, 1), left : left + max(width, 1)]


def spotlight(pixels: Pixels, mask: Mask, number: int, side: int) -> Pixels:
    """An RGBA square around the outlined region. The rest of the image is a grey ghost, to show where it comes from."""
    inside = _inside(pixels, mask, number)
    left, top, width, height = cv2.boundingRect(inside)
    # A long region, such as a sky, is cropped at its ends rather than shrunk to a sliver.
    reach = round(min(max(1.1 * max(width, height), 48), max(min(inside.shape), 0.7 * max(width, height))))
    x, y = _start(left + width / 2, reach, inside.shape[1]), _start(top + height / 2, reach, inside.shape[0])
    layers = Image.fromarray(np.dstack([pixels, np.maximum(inside, 1)])).crop((x, y, x + reach, y + reach))
    square = cv2.resize(np.asarray(layers), (side, side), interpolation=cv2.INTER_AREA)
    region = square[..., 3] > 127
    ghost = np.dstack([*[square[..., :3].mean(axis=2)] * 3, _GHOST * (square[..., 3] > 0)])
    edge = cv2.GaussianBlur(region.astype(np.float32), (3, 3), 0.8)[..., None]
    ghost += np.minimum(3 * edge, 1) * (_OUTLINE - ghost)
    return np.where(region[..., None], square | np.array([0, 0, 0, 255], np.uint8), ghost).astype(np.uint8)


def outlines(mask: Mask) -> list[tuple[list[NDArray[np.int32]], tuple[int, int]]]:
    """For each region, its borders as polygons of (x, y), and its point farthest from them."""
    shapes = []
    for number in range(int(mask.max()) + 1):
        inside = (mask == number).view(np.uint8)
        borders = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        depth = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        y, x = divmod(int(depth.argmax()), mask.shape[1])
        shapes.append(([np.asarray(cv2.approxPolyDP(b, 0.9, True), np.int32).reshape(-1, 2) for b in borders], (x, y)))
    return shapes


def _inside(pixels: Pixels, mask: Mask, number: int) -> Pixels:
    return enlarge((mask == number).view(np.uint8), pixels.shape[1], pixels.shape[0]) * np.uint8(255)


def _start(centre: float, reach: float, whole: int) -> int:
    """Where a window on `centre` starts, kept within the image if it fits."""
    return round((whole - reach) / 2 if reach > whole else min(max(centre - reach / 2, 0), whole - reach))
