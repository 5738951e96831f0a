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


def spotlight(pixels: Pixels, mask: Mask, number: int, side: int, rest: float = 0.16) -> Pixels:
    """An RGBA square around the region. The rest of the image is faint, to show where the region comes from."""
    inside = _inside(pixels, mask, number)
    left, top, width, height = cv2.boundingRect(inside)
    alpha = np.maximum(cv2.GaussianBlur(inside, (3, 3), 0.7), np.uint8(255 * rest))
    # A long region, such as a sky, is cropped at its ends rather than shrunk to a sliver.
    reach = max(1, min(max(1.1 * max(width, height), 48), max(min(inside.shape), 0.7 * max(width, height))))
    centres = (left + width / 2, top + height / 2)
    x, y = (_start(centre, reach, whole) for centre, whole in zip(centres, inside.shape[::-1], strict=True))
    square = round(reach)
    padded = cv2.copyMakeBorder(np.dstack([pixels, alpha]), square, square, square, square, cv2.BORDER_REPLICATE)
    padded[:square, :, 3] = padded[-square:, :, 3] = padded[:, :square, 3] = padded[:, -square:, 3] = 0
    crop = padded[square + y : 2 * square + y, square + x : 2 * square + x]
    method = cv2.INTER_AREA if square > side else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(crop, (side, side), interpolation=method), np.uint8)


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
