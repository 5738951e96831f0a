"""Spatial pyramid matching (Lazebnik, Schmid and Ponce, 2006): where in an image each visual word occurs."""

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.compiled import kernel
from msnn_gui.contexts.blobworld.pixel_features import to_lab
from msnn_gui.contexts.kmeans import Floats, nearest, unit

Bytes = NDArray[np.uint8]

WORDS = 200
GRID = 24  # descriptors along each side, whatever the image's shape
_CELL = 4  # pixels; a descriptor is 4 x 4 cells, and the next starts two cells on
_ORIENTATIONS = 8
_FAINT = 2.0  # in L* per pixel: a patch with far weaker gradients than this is blank, not noise to be amplified
_LEVEL_WEIGHTS = (1, 1, 2)  # of the 1 x 1, 2 x 2 and 4 x 4 histograms
MASS = GRID * GRID * sum(_LEVEL_WEIGHTS)


def dense_descriptors(pixels: Bytes) -> Floats:
    """SIFT-like gradient histograms on a regular grid, each with its patch's colour: (GRID * GRID, 132), unit rows."""
    cells = 2 * GRID + 2
    lab = to_lab(np.asarray(cv2.resize(pixels, (cells * _CELL,) * 2, interpolation=cv2.INTER_AREA), np.uint8))
    dy, dx = np.gradient(lab[..., 0])
    strength, angle = np.asarray(cv2.cartToPolar(np.asarray(dx), np.asarray(dy)), np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(_pool(strength, angle), (4, 4), axis=(0, 1))[::2, ::2]
    gradients = windows.reshape(GRID * GRID, -1)
    gradients = np.sqrt(gradients / (gradients.sum(axis=1, keepdims=True) + np.float32(_FAINT * 16 * _CELL**2 / 8)))
    colour = cv2.resize(lab, (GRID, GRID), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    colour = (colour - np.array([50, 0, 0])) / np.array([150, 80, 80])
    return unit(
        np.column_stack([gradients - gradients.mean(axis=1, keepdims=True) / 2, colour, np.full(len(colour), 0.2)])
    )


@kernel
def _pool(strength: Floats, angle: Floats) -> Floats:
    """The gradient in each cell by orientation, each pixel shared between the two nearest."""
    cells = np.zeros((len(angle) // _CELL, len(angle) // _CELL, _ORIENTATIONS), np.float32)
    for y in range(len(angle)):
        for x in range(len(angle)):
            turn = angle[y, x] * (_ORIENTATIONS / (2 * np.pi))
            below = int(turn)
            cells[y // _CELL, x // _CELL, below % _ORIENTATIONS] += (1 - turn + below) * strength[y, x]
            cells[y // _CELL, x // _CELL, (below + 1) % _ORIENTATIONS] += (turn - below) * strength[y, x]
    return cells


def word_map(pixels: Bytes, words: Floats) -> Bytes:
    """The visual word at each point of the grid."""
    return nearest(dense_descriptors(pixels), words).astype(np.uint8)


def pyramid_kernel(maps: Bytes, others: Bytes) -> Floats:
    """The weighted histogram intersection of each pair of word maps: 1 for equal maps, 0 if they share no word."""
    return _intersections(_pyramids(maps), _pyramids(others)) / np.float32(MASS)


@kernel
def _pyramids(maps: Bytes) -> NDArray[np.int16]:
    histograms = np.zeros((len(maps), 1 + 4 + 16, WORDS), np.int16)
    for image in range(len(maps)):
        for point in range(GRID * GRID):
            y, x = divmod(point, GRID)
            first = 0
            for level in range(3):
                side = 1 << level
                cell = first + y * side // GRID * side + x * side // GRID
                histograms[image, cell, maps[image, point]] += _LEVEL_WEIGHTS[level]
                first += side * side
    return histograms.reshape(len(maps), -1)


@kernel
def _intersections(rows: NDArray[np.int16], columns: NDArray[np.int16]) -> Floats:
    shared = np.empty((len(rows), len(columns)), np.float32)
    for j in range(len(columns)):
        for i in range(len(rows)):
            total = np.int16(0)  # never above MASS; narrow sums go many to an instruction
            for cell in range(rows.shape[1]):
                total = np.int16(total + min(rows[i, cell], columns[j, cell]))
            shared[i, j] = total
    return shared
