"""Regions as pictures."""

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.contexts.blobworld import Mask, enlarge

Pixels = NDArray[np.uint8]


def cut_out(pixels: Pixels, mask: Mask, number: int) -> Pixels:
    """The region's bounding box as RGBA, transparent outside the region."""
    alpha = _inside(pixels, mask, number)
    left, top, width, height = cv2.boundingRect(alpha)
    return np.dstack([pixels, alpha])[top : top + max(height, 1), left : left + max(width, 1)]


def on_grey(pixels: Pixels, mask: Mask, number: int) -> Pixels:
    """The region's bounding box as RGB, grey outside the region."""
    layers = cut_out(pixels, mask, number)
    return np.where(layers[..., 3:] > 0, layers[..., :3], np.uint8(128))


def spotlight(pixels: Pixels, mask: Mask, number: int, side: int, whole: bool = False) -> Pixels:
    """An RGBA square around the outlined region, or of the `whole` image. The rest is dimmed."""
    inside = _inside(pixels, mask, number)
    left, top, width, height = cv2.boundingRect(inside)
    # A long region, such as a sky, is cropped at its ends rather than shrunk to a sliver.
    reach = min(inside.shape) if whole else round(min(max(1.1 * max(width, height), 64), min(inside.shape)))
    x, y = _start(left + width / 2, reach, inside.shape[1]), _start(top + height / 2, reach, inside.shape[0])
    layers = np.dstack([pixels, inside])[y : y + reach, x : x + reach]
    square = np.asarray(cv2.resize(layers, (side, side), interpolation=cv2.INTER_AREA), np.uint8)
    region = (square[..., 3] > 127).view(np.uint8)
    rest = 0.3 * square[..., :3] + 0.2 * square[..., :3].mean(axis=2, keepdims=True) + 20
    square[region == 0, :3], square[..., 3] = rest[region == 0], 255
    square[cv2.morphologyEx(region, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0] = 255
    return square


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
    """Where a window on `centre` starts, kept within the image."""
    return round(min(max(centre - reach / 2, 0), whole - reach))
